import { getProxyForUrl } from "proxy-from-env";
import { Agent, fetch, Pool, ProxyAgent, type Response } from "undici";

/** HTTP_PROXY also serves https where HTTPS_PROXY is not set, as in npm. A SOCKS proxy cannot be used. */
function proxyFor(origin: string): string | undefined {
  const { port, hostname } = new URL(origin);
  const plain = origin.startsWith("https:") ? `http://${hostname}:${port || 443}` : origin;
  const proxy = [origin, plain].map((url) => getProxyForUrl(url)).find((found) => /^https?:/.test(found));
  // A proxy written with no scheme speaks http, as for curl, where the library gives it the origin's scheme.
  return Object.values(process.env).includes(proxy) ? proxy : proxy?.replace(/^https/, "http");
}

/** Node's own `fetch` ignores the proxy variables. Each host that a redirect leads to gets its own route. */
export function fetchThroughProxy(url: string): Promise<Response> {
  const dispatcher = new Agent({
    factory(origin) {
      const uri = proxyFor(`${origin}`);
      // Proxies commonly allow tunnels only to https.
      return uri ? new ProxyAgent({ uri, proxyTunnel: false }) : new Pool(origin);
    },
  });
  return fetch(url, { dispatcher });
}
