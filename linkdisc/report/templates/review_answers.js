// The answers on a review page: what they mean, whether they are applied, and the records that they become.
//
// An answer is { verdict, target }. The verdict is "accept", "tick" (accepted in bulk, so nobody has looked at it), or a
// rejection: "here", or of the "phrase" or the "target" everywhere. `target` is the one that was selected.
const MOST_STEPS = 200;
const NO_DECISION = "";
const keyOf = (link) => JSON.stringify([link.source, link.phrase, link.target]);

// The line that `linkdisc apply` stores for an answer, as the JSON of its verdict, source, phrase and target.
function decisionOf({ source, phrase, target }, answer) {
  const selected = answer.target ?? target;
  return JSON.stringify({
    accept: ["accept", source, phrase, selected],
    tick: ["tick", source, null, target],
    here: ["reject", source, phrase, target],
    phrase: ["reject", null, phrase, null],
    target: ["reject", null, null, selected],
  }[answer.verdict]);
}

const withoutNulls = (record) => Object.fromEntries(Object.entries(record).filter(([, value]) => value !== null));

class Answers {
  // `stored` are the collection's decisions at the time `made`. Links that were answered on earlier pages join `links`.
  // `keepsake` gives for a link's number what must be kept of it.
  constructor({ links, stored, made, storageKey, kind }, keepsake) {
    Object.assign(this, { links, made, keepsake, offered: links.length });
    this.stored = new Set(stored.map((decision) => JSON.stringify(decision)));
    this.store = new Store(storageKey, kind);
    this.keys = links.map(keyOf);
    this.numbers = new Map(this.keys.map((key, number) => [key, number]));
    this.load();
  }

  load() {
    const { given = [], kept = [], sent = [], steps = [], position = null, download = null } = this.store.read();
    Object.assign(this, { given: new Map(given), sent: new Map(sent), steps, position, download });
    for (const [key, link] of kept.filter(([key]) => !this.numbers.has(key))) {
      this.numbers.set(key, this.links.length);
      this.links.push(link);
      this.keys.push(key);
    }
    this.findBans();
  }

  save() {
    const state = (steps, isKept = () => true) => () => {
      const keys = new Set([...this.given.keys(), ...this.sent.keys(), ...steps.flat().map(([key]) => key)]);
      const kept = [...keys].filter((key) => this.numbers.has(key) && isKept(key)).map((key) => [key, this.keepsake(this.numbers.get(key))]);
      return { given: [...this.given], kept, sent: [...this.sent], steps, position: this.position, download: this.download };
    };
    // If room is short, the answers matter more than the steps that undo them, and than the links that nobody looked at.
    this.store.write(state(this.steps), state([]), state([], (key) => this.given.get(key)?.verdict !== "tick"));
  }

  own(number) {
    return this.given.get(this.keys[number]);
  }

  decision(number) {
    return this.own(number) ? decisionOf(this.links[number], this.own(number)) : NO_DECISION;
  }

  findBans() {
    const banned = (verdict) => [...this.links.keys()].filter((number) => this.own(number)?.verdict === verdict);
    this.bannedPhrases = new Set(banned("phrase").map((number) => this.links[number].phrase.toLowerCase()));
    this.bannedTargets = new Set(banned("target").map((number) => this.choice(number).target));
  }

  // "accepted", "rejected" or "". A ban holds for every link that was not accepted by itself.
  status(number) {
    const link = this.links[number];
    const verdict = this.own(number)?.verdict;
    const isBanned = this.bannedPhrases.has(link.phrase.toLowerCase()) || this.bannedTargets.has(link.target);
    if (verdict === "accept" || (verdict === "tick" && !isBanned)) return "accepted";
    return verdict || isBanned ? "rejected" : "";
  }

  // The selected target with its score: the link itself, or one of its alternatives.
  choice(number) {
    const link = this.links[number];
    const { target = link.target } = this.own(number) ?? {};
    // A page that is made anew may no longer list the alternative that was selected.
    return [link, ...link.alternatives].find((other) => other.target === target) ?? { target, score: 0 };
  }

  // The decisions that were downloaded for a link, differ from its answer now, and may be in force.
  outdated(number) {
    const mayBeInForce = ({ decision, time }) => time > this.made || this.stored.has(decision);
    const sent = this.sent.get(this.keys[number]) ?? [];
    return sent.filter((item) => item.decision !== this.decision(number) && mayBeInForce(item)).map((item) => item.decision);
  }

  isApplied(number) {
    // An accepted link that is offered again has been taken out of the text since.
    const isMissing = number < this.offered && this.status(number) === "accepted" && this.choice(number) === this.links[number];
    return this.stored.has(this.decision(number)) && !isMissing && !this.outdated(number).length;
  }

  // Gives all these links one answer, or none, as a single step for `undo`.
  set(numbers, answer) {
    if (!numbers.length) return;
    this.steps = [...this.steps.slice(1 - MOST_STEPS), numbers.map((n) => [this.keys[n], this.own(n) ?? null])];
    this.put(numbers.map((number) => [this.keys[number], answer]));
  }

  // Forgets answers without withdrawing them, so that what was applied stays. `undo` takes back all of that.
  clear(numbers) {
    const step = numbers.map((number) => [this.keys[number], this.own(number), this.sent.get(this.keys[number])]);
    for (const [key] of step) this.sent.delete(key);
    this.set(numbers, null);
    if (numbers.length) this.steps[this.steps.length - 1] = step;
    this.save();
  }

  // Returns the number of the first link whose answer was put back, or -1.
  undo() {
    const step = this.steps.pop() ?? [];
    for (const [key, , sent] of step) if (sent) this.sent.set(key, sent);
    this.put(step);
    return this.numbers.get(step[0]?.[0]) ?? -1;
  }

  put(pairs) {
    for (const [key, answer] of pairs) answer ? this.given.set(key, answer) : this.given.delete(key);
    this.findBans();
    this.save();
  }

  // The records that carry out one link's answer.
  recordsOf(number) {
    const link = this.links[number];
    const verdict = this.own(number)?.verdict;
    if (!verdict || this.isApplied(number)) return [];
    if (verdict !== "accept" && verdict !== "tick") {
      const [, source, phrase, target] = JSON.parse(this.decision(number));
      return [withoutNulls({ verdict: "reject", source, phrase, target })];
    }
    if (this.status(number) !== "accepted" || link.isUnplaced) return [];
    const { alternatives, context, titles, broken, others = [], section, why, ...anchor } = link;
    const choice = this.choice(number);
    const own = { ...anchor, ...(choice === link ? { section, why } : choice) };
    return [own, ...others].map((record) => withoutNulls({ ...record, verdict: verdict === "accept" ? verdict : null }));
  }

  // The records that take back a link's earlier answers. An answer about the very same link replaces them by itself.
  withdrawalsOf(number, inForce) {
    const subject = (decision) => JSON.stringify(JSON.parse(decision).slice(1));
    return this.outdated(number).filter((decision) => decision !== NO_DECISION && !inForce.has(decision)).flatMap((decision) => {
      const [verdict, source, phrase, target] = JSON.parse(decision);
      const record = { source, phrase: verdict === "tick" ? this.links[number].phrase : phrase, target };
      const isReplaced = this.own(number) && subject(this.decision(number)) === JSON.stringify(Object.values(record));
      return isReplaced ? [] : [withoutNulls({ verdict: "withdraw", ...record })];
    });
  }

  // Every answer that is not known to be applied, whatever the list is showing, as records for `linkdisc apply`.
  send() {
    const numbers = [...this.links.keys()];
    const inForce = new Set(numbers.map((number) => this.decision(number)));
    const records = numbers.map((number) => [...this.withdrawalsOf(number, inForce), ...this.recordsOf(number)]);
    for (const number of numbers.filter((number) => records[number].length)) {
      const decision = this.decision(number);
      const others = (this.sent.get(this.keys[number]) ?? []).filter((item) => item.decision !== decision);
      this.sent.set(this.keys[number], [...others, { decision, time: Date.now() }]);
    }
    return records.flat();
  }
}
