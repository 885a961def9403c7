// Every address is relative to the page, which may be served under a prefix.

export const roundUrl = (id) => `practice/rounds/${encodeURIComponent(id)}`;

/** GET, or POST when there is a body. A failure has a `message` for the user, and a `status` or else `unanswered`. */
export async function call(url, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(url, body ? post : {}).catch(() => {
    throw Object.assign(new Error("The agent is not answering. Is it still running?"), { unanswered: true });
  });
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  const message = answer?.error ?? answer?.status ?? `The agent's answer (${response.status}) could not be read.`;
  throw Object.assign(new Error(message), { status: response.status });
}
