export type MixtureErrorCode =
  | "invalid-data"
  | "invalid-option"
  | "invalid-model"
  | "too-few-rows"
  | "too-large"
  | "out-of-range"
  | "unsupported"
  | "fit-failed"
  | "wasm-unavailable"
  | "worker-failed";

/** Every error that this package raises on purpose. The message names the cause and the remedy. */
export class MixtureError extends Error {
  override readonly name = "MixtureError";
  readonly code: MixtureErrorCode;

  constructor(code: MixtureErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }

  /** An Error's message is otherwise left out, as it would be from a selection's failed candidates. */
  toJSON(): { name: string; code: MixtureErrorCode; message: string } {
    return { name: this.name, code: this.code, message: this.message };
  }
}

export type WarningCode =
  | "collapsed"
  | "cumulative-counts"
  | "empty-component"
  | "extrapolated"
  | "failed-replicates"
  | "family-skipped"
  | "few-replicates"
  | "few-rows"
  | "largest-k"
  | "likelihood-decreased"
  | "not-converged"
  | "not-identified"
  | "precision"
  | "separation"
  | "unsuited-family";

export interface Warning {
  readonly code: WarningCode;
  readonly message: string;
}

/** A value as an error message shows it: short, and with its type evident. */
export function describe(value: unknown): string {
  if (typeof value === "string")
    return `the string ${JSON.stringify(value.length > 40 ? `${value.slice(0, 40)}…` : value)}`;
  if (typeof value === "bigint") return `the BigInt ${value}`;
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  if (isList(value)) return `an array of length ${value.length}`;
  const tag = Object.prototype.toString.call(value).slice(8, -1);
  if (tag !== "Object") return `an object of type ${tag}`;
  if ("best" in value) return "a selection (its fit is .best, and its model .best.model)";
  if ("model" in value) return "a result (its model is .model)";
  return "logDensity" in value ? "a Mixture" : "an object";
}

/** "1 row", "2 rows". */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** An array or typed array, from any realm. */
export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !isList(value);
}
