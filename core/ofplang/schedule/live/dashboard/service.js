// Talking to the run's service. The token is kept for this tab alone, and travels only in a header.

const QUERY_PATIENCE_MS = 30_000;

export class SignedOut extends Error {}

export class NoAnswer extends Error {
  message = "The service does not answer.";
}

// The rest of the address says what the chart shows.
export function takeTokenFromAddress() {
  const stated = new URLSearchParams(location.hash.slice(1));
  if (!stated.has("token")) return;
  signIn(stated.get("token"));
  stated.delete("token");
  history.replaceState(null, "", `${location.pathname}#${stated}`.replace(/#$/, ""));
}

export const signIn = (token) => sessionStorage.setItem("token", token.trim());
export const signOut = () => sessionStorage.removeItem("token");
export const hasToken = () => sessionStorage.getItem("token") !== null;

async function request(path, parameters, options) {
  const token = sessionStorage.getItem("token") ?? "";
  if (!/^[!-~]+$/.test(token)) throw new SignedOut();
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json", "X-Sender": "dashboard" };
  const address = `/api/${path}?${new URLSearchParams({ words: "plain", ...parameters })}`;
  let response, answer;
  try {
    response = await fetch(address, { ...options, headers });
    answer = await response.json();
  } catch {
    throw new NoAnswer();
  }
  if (response.status === 401 || response.status === 403) throw new SignedOut("The token is not accepted.");
  if (answer.detail) throw new Error(answer.detail);
  return answer;
}

export const query = (path, parameters = {}) =>
  request(path, parameters, { signal: AbortSignal.timeout(QUERY_PATIENCE_MS) });

// A command's own answer has the names that commands take. Its event says the same in plain words.
export async function command(name, body) {
  const answer = await request(`commands/${name}`, {}, { method: "POST", body: JSON.stringify(body) });
  const [event] = answer.event ? await query("events", { after: answer.event - 1, limit: 1 }).catch(() => []) : [];
  return { ...answer, message: event?.text ?? answer.message };
}
