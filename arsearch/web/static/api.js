// Requests to the JSON API.

import { queryString } from "./state.js";

const PATIENCE_MILLISECONDS = 30_000;
export const MAX_OFFSET = 10_000;

/** `status` is the server's, or "unreachable" or "slow" if it gave none. */
export class ApiError extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

export const apiAddress = (endpoint, parameters) => `api/${endpoint}?${queryString(parameters)}`;

/** A JavaScript number would round a long integer, so that stays as its digits. */
function keepDigits(name, value, context) {
  return Number.isInteger(value) && !Number.isSafeInteger(value) ? (context?.source ?? value) : value;
}

export async function ask(endpoint, parameters, signal) {
  const timeout = AbortSignal.timeout(PATIENCE_MILLISECONDS);
  let response, body;
  try {
    response = await fetch(apiAddress(endpoint, parameters), { signal: AbortSignal.any([signal ?? timeout, timeout]) });
    body = JSON.parse(await response.text(), keepDigits);
  } catch {
    // A proxy's page about a stopped server is not JSON.
    throw new ApiError(timeout.aborted ? "slow" : "unreachable");
  }
  if (!response.ok) throw new ApiError(response.status, body.detail);
  return body;
}
