// Calls that wait their turn with equal numbers hold one copy between them, so that a long queue takes little memory.

import { range } from "../../base/math/vector";

export type List = Float64Array | Float32Array;

const SAMPLED_VALUES = 16;

/** Under each key, the lists in use, each with its number of holders. */
const shelves = new Map<string, Map<List, number>>();

/** Equal lists have equal keys. The key only narrows the search: it is `equal` that decides. */
function keyOf(list: List): string {
  const sample = range(SAMPLED_VALUES).map((i) => list[Math.floor((i * list.length) / SAMPLED_VALUES)]);
  return `${list.length} ${list.byteLength} ${sample}`;
}

function equal(a: List, b: List): boolean {
  for (let i = 0; i < a.length; i++) if (!Object.is(a[i], b[i])) return false;
  return true;
}

/** Returns the list to hold in place of this one: an equal one that is held already, or else itself. */
export function share<Own extends List>(list: Own): Own {
  const key = keyOf(list);
  const shelf = shelves.get(key) ?? new Map<List, number>();
  const held = [...shelf.keys()].find((other) => equal(list, other)) ?? list;
  shelves.set(key, shelf.set(held, (shelf.get(held) ?? 0) + 1));
  return held as Own;
}

/** Lets go of a list from `share`. Returns true if nobody else holds it. */
export function unshare(list: List): boolean {
  const key = keyOf(list);
  const shelf = shelves.get(key) as Map<List, number>;
  const others = (shelf.get(list) as number) - 1;
  if (others > 0) shelf.set(list, others);
  else shelf.delete(list);
  if (shelf.size === 0) shelves.delete(key);
  return others === 0;
}
