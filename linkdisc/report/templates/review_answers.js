"use strict";
// The answers on a review page: what they mean, how they are kept in the browser, and the records that they become.
//
// An answer is { verdict, target }. The verdict is "accept", "tick" (accepted in bulk, so nobody has looked at it), or a
// rejection: "here", or of the "phrase" or the "target" everywhere.
const STORED_VERSION = 1;
const MOST_STEPS = 200;

class Answers {
  constructor(links, storageKey) {
    this.links = links;
    this.storageKey = storageKey;
    // By content and not by number, so that a page that is made anew finds the answers again.
    this.keys = links.map((link) => JSON.stringify([link.source, link.phrase, link.target]));
    this.isStored = true;
    this.load();
  }

  load() {
    let stored = null;
    try {
      stored = JSON.parse(localStorage.getItem(this.storageKey));
    } catch {
      this.isStored = false;
    }
    const { given = [], steps = [], position = null } = stored?.version === STORED_VERSION ? stored : {};
    Object.assign(this, { given: new Map(given), steps, position });
    this.findBans();
  }

  save() {
    const store = (steps) => localStorage.setItem(
      this.storageKey, JSON.stringify({ version: STORED_VERSION, given: [...this.given], steps, position: this.position }));
    // If room is short, the answers matter more than the steps that undo them.
    this.isStored = [this.steps, []].some((steps) => {
      try {
        store(steps);
        return true;
      } catch {
        return false;
      }
    });
  }

  own(number) {
    return this.given.get(this.keys[number]);
  }

  findBans() {
    const banned = (verdict) => this.links.filter((_, number) => this.own(number)?.verdict === verdict);
    this.bannedPhrases = new Set(banned("phrase").map((link) => link.phrase.toLowerCase()));
    this.bannedTargets = new Set(banned("target").map((link) => link.target));
  }

  // "accepted", "rejected" or "". A ban holds for every link that was not accepted by itself.
  status(number) {
    const link = this.links[number];
    const verdict = this.own(number)?.verdict;
    const isBanned = this.bannedPhrases.has(link.phrase.toLowerCase()) || this.bannedTargets.has(link.target);
    if (verdict === "accept" || (verdict === "tick" && !isBanned)) return "accepted";
    return verdict || isBanned ? "rejected" : "";
  }

  // The chosen target with its score: the link itself, or one of its alternatives.
  choice(number) {
    const link = this.links[number];
    return link.alternatives.find((other) => other.target === this.own(number)?.target) ?? link;
  }

  // Gives all these links one answer, or none, as a single step for `undo`.
  set(numbers, answer) {
    if (!numbers.length) return;
    this.steps = [...this.steps.slice(1 - MOST_STEPS), numbers.map((n) => [this.keys[n], this.own(n) ?? null])];
    this.put(numbers.map((number) => [this.keys[number], answer]));
  }

  // Returns the number of the first link whose answer was put back, or -1.
  undo() {
    const step = this.steps.pop() ?? [];
    this.put(step);
    return this.keys.indexOf(step[0]?.[0]);
  }

  put(pairs) {
    for (const [key, answer] of pairs) answer ? this.given.set(key, answer) : this.given.delete(key);
    this.findBans();
    this.save();
  }

  // Every answer, whatever the list is showing, as records for `linkdisc apply`.
  records() {
    return this.links.flatMap((link, number) => {
      const { source, phrase, target } = link;
      const verdict = this.own(number)?.verdict;
      if (this.status(number) !== "accepted") {
        const scope = { here: { source, phrase, target }, phrase: { phrase }, target: { target } }[verdict];
        return scope ? [{ verdict: "reject", ...scope }] : [];
      }
      const { alternatives, section, why, ...anchor } = link;
      const choice = this.choice(number);
      return [{ ...anchor, ...(choice === link ? { section, why } : choice), ...(verdict === "accept" && { verdict }) }];
    });
  }
}
