// Requests to the server that this file came from, which may be under a path prefix or on another origin.

const SERVER = new URL("../..", import.meta.url);
const TIMEOUT_MS = 20_000;

/** `status` is 0 if there was no reply. `errors` are the fields at fault, as the problem document gives them. */
export class ApiError extends Error {
  constructor(status, { detail, errors = [] }) {
    super(detail);
    Object.assign(this, { status, errors });
  }
}

/** For `.catch`: a reply with this status is expected, and is handled by `instead`. */
export const on = (status, instead) => (error) => (error.status === status ? instead(error) : Promise.reject(error));

/** A tag for paths, which escapes each id. */
export const path = (parts, ...ids) => String.raw(parts, ...ids.map(encodeURIComponent));

export const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export function urlOf(route, query = {}) {
  const url = new URL(route, SERVER);
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values].flat().filter(Boolean)) url.searchParams.append(name, value);
  }
  return url;
}

/** A proxy's error page is not a problem document. */
export function failure(status, text) {
  try {
    return new ApiError(status, JSON.parse(text));
  } catch {
    return new ApiError(0, { detail: "The server cannot be reached." });
  }
}

export async function request(method, route, { secret, query, body, key, timeout = TIMEOUT_MS } = {}) {
  const headers = {
    Authorization: secret && `Bearer ${secret}`,
    "Content-Type": body && "application/json",
    "Idempotency-Key": key,
  };
  if (/[^ -~]/.test(secret ?? ""))
    throw new ApiError(401, { detail: "This is not a key or a token: it has characters that none has." });
  try {
    const reply = await fetch(urlOf(route, query), {
      method,
      headers: Object.entries(headers).filter(([, value]) => value),
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(timeout),
    });
    if (!reply.ok) throw failure(reply.status, await reply.text());
    if (reply.status === 204) return null;
    return await (reply.headers.get("content-type").startsWith("image/") ? reply.blob() : reply.json());
  } catch (error) {
    throw error instanceof ApiError ? error : await whyNoReply();
  }
}

/** A browser reports a refused origin just as it does a server that is down. Only the first lets an opaque request by. */
async function whyNoReply() {
  const answers = (mode) =>
    fetch(urlOf("healthz"), { mode, signal: AbortSignal.timeout(2_000) }).then(
      () => true,
      () => false,
    );
  if (SERVER.origin === location.origin || (await answers("cors")) || !(await answers("no-cors")))
    return failure(0, "");
  return new ApiError(403, {
    detail: `This site may not use ${SERVER.origin}. Add ${location.origin} to PLATECLICK_CORS_ORIGINS there.`,
  });
}
