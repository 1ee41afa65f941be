import { type Context, type Face, textWidth } from "../style.js";

/** A drawing paints itself at the context's origin, as often as it is called. */
export type Drawing = (context: Context) => void;

/** Chart.js calls these methods to own a whole canvas, which it must not do on a page that it shares. */
const IGNORED = new Set(["setTransform", "resetTransform", "clearRect"]);

/** A stand-in for a context. A chart is laid out once into it, and then drawn both into the PDF and into its PNG. */
export function record(width: number, height: number): { context: Context; drawing: Drawing } {
  const steps: [name: string, value: unknown, isCall: boolean][] = [];
  const state: Record<string, unknown> = {
    measureText(text: string) {
      const [, size, face] = /([\d.]+)px ratecheck-(\w+)/.exec(String(state.font)) ?? [];
      return { width: textWidth(String(text), Number(size), face as Face) };
    },
  };
  const context = new Proxy(state, {
    get(_, name: string) {
      state[name] ??= (...values: unknown[]) => IGNORED.has(name) || steps.push([name, values, true]);
      return state[name];
    },
    set(_, name: string, value) {
      state[name] = value;
      if (value !== undefined) steps.push([name, value, false]);
      return true;
    },
  }) as unknown as Context;
  state.canvas = { width, height, getContext: () => context };
  const drawing: Drawing = (real) => {
    const target = real as unknown as Record<string, unknown>;
    real.save();
    for (const [name, value, isCall] of steps) {
      if (isCall) (target[name] as (...values: unknown[]) => void)(...(value as unknown[]));
      else target[name] = value;
    }
    real.restore();
  };
  return { context, drawing };
}
