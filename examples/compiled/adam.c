/* Adam in C, served over ratecheck's protocol (docs/protocol.md). Build it with: cc -O2 -o adam adam.c -lm */
#define _POSIX_C_SOURCE 200809L
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The optimizer under test. */

typedef struct {
  double beta1, beta2, epsilon, t;
  size_t length;
  double *m, *v;
} Adam;

static void adam_step(Adam *adam, double *x, const double *g, double rate) {
  adam->t += 1;
  double first = 1 - pow(adam->beta1, adam->t), second = 1 - pow(adam->beta2, adam->t);
  for (size_t i = 0; i < adam->length; i++) {
    adam->m[i] = adam->beta1 * adam->m[i] + (1 - adam->beta1) * g[i];
    adam->v[i] = adam->beta2 * adam->v[i] + (1 - adam->beta2) * g[i] * g[i];
    x[i] -= rate * (adam->m[i] / first) / (sqrt(adam->v[i] / second) + adam->epsilon);
  }
}

/* The protocol. ratecheck writes no spaces and these keys each occur once, so searching stands in for a JSON parser. */

#define SLOTS 32

static char *after(char *line, const char *key) {
  char pattern[32];
  snprintf(pattern, sizeof pattern, "\"%s\":", key);
  char *found = strstr(line, pattern);
  if (!found) {
    fprintf(stderr, "the request has no %s\n", key);
    exit(1);
  }
  return found + strlen(pattern);
}

/* strtod reads NaN and Infinity, so only their quotes need skipping. */
static double read_number(char **at) {
  double value = strtod(*at + (**at == '"'), at);
  *at += **at == '"';
  return value;
}

static double number(char *line, const char *key) {
  char *at = after(line, key);
  return read_number(&at);
}

static void read_vector(char *line, const char *key, double *vector, size_t length) {
  char *at = after(line, key);
  for (size_t i = 0; i < length; i++) {
    at++; /* The bracket, or a comma. */
    vector[i] = read_number(&at);
  }
}

static void print_vector(const char *key, const double *vector, size_t length) {
  printf("\"%s\":[", key);
  for (size_t i = 0; i < length; i++) {
    if (i > 0) putchar(',');
    if (isfinite(vector[i])) printf("%.17g", vector[i]);
    else printf(isnan(vector[i]) ? "\"NaN\"" : vector[i] > 0 ? "\"Infinity\"" : "\"-Infinity\"");
  }
  putchar(']');
}

static void create(Adam *adam, char *line) {
  free(adam->m);
  free(adam->v);
  *adam = (Adam){.beta1 = number(line, "beta1"), .beta2 = number(line, "beta2"), .epsilon = number(line, "epsilon")};
  for (char *at = after(line, "sizes"); *at != ']';) {
    at++;
    adam->length += (size_t)read_number(&at);
  }
  adam->m = calloc(adam->length, sizeof(double));
  adam->v = calloc(adam->length, sizeof(double));
  printf("\"has\":[\"save\",\"load\"]");
}

static void step(Adam *adam, char *line) {
  double *x = malloc(2 * adam->length * sizeof(double)), *g = x + adam->length;
  read_vector(line, "x", x, adam->length);
  read_vector(line, "g", g, adam->length);
  adam_step(adam, x, g, number(line, "learningRate"));
  print_vector("x", x, adam->length);
  free(x);
}

static void save(Adam *adam) {
  printf("\"state\":{\"t\":%.0f,", adam->t);
  print_vector("m", adam->m, adam->length);
  putchar(',');
  print_vector("v", adam->v, adam->length);
  putchar('}');
}

static void load(Adam *adam, char *line) {
  adam->t = number(line, "t");
  read_vector(line, "m", adam->m, adam->length);
  read_vector(line, "v", adam->v, adam->length);
}

static int is_call(char *line, const char *quoted) { return strncmp(after(line, "call"), quoted, strlen(quoted)) == 0; }

int main(void) {
  static Adam instances[SLOTS];
  char *line = NULL;
  size_t capacity = 0;
  while (getline(&line, &capacity, stdin) > 0) {
    printf("{\"result\":{");
    if (is_call(line, "\"hello\"")) printf("\"protocol\":1,\"subjects\":[{\"shape\":\"create\"}]");
    else {
      Adam *adam = &instances[(int)number(line, "instance")];
      if (is_call(line, "\"create\"")) create(adam, line);
      else if (is_call(line, "\"step\"")) step(adam, line);
      else if (is_call(line, "\"save\"")) save(adam);
      else if (is_call(line, "\"load\"")) load(adam, line);
    }
    printf("}}\n");
    fflush(stdout);
  }
  free(line);
  return 0;
}
