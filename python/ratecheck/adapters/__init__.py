"""One adapter for each library. Each imports its library only when it is called."""
