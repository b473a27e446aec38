// What every caller of an export's signatures needs.

export const NEXT = "next_"; // The output `next_X` is the input `X` of a later call.

/** The state among a signature's `outputs`, under the names that it has as an input. */
export function stateAfter(outputs) {
  const entries = Object.entries(outputs).filter(([name]) => name.startsWith(NEXT));
  return Object.fromEntries(entries.map(([name, tensor]) => [name.slice(NEXT.length), tensor]));
}

/** Frees the tensors in an array or an object. No garbage collector does. */
export function deleteAll(tensors = []) {
  for (const tensor of Object.values(tensors)) tensor.delete();
}
