"use strict";
// How a review's answers are kept in the browser. Each kind of page has its own entry for each collection.
//
// given     [key, answer] pairs. A key is a link's source, phrase and target, so a page that is made anew finds it again
// kept      [key, link] pairs: all that is needed to show and apply an answer when a later page lacks its link
// sent      [key, [{ decision, time }]] pairs: what was downloaded for the link, and so may have been applied
// steps     for each change, the [key, answer] pairs that undo it
// position  the key of the link that is shown
// download  { name, isUsed }: the file that the command names
const STORED_VERSION = 2;

class Store {
  constructor(collectionKey, kind) {
    this.key = `${collectionKey}-${kind}`;
    // Version 1 has another key, so that an old page which is still open cannot overwrite newer answers.
    this.firstKey = kind === "links" ? collectionKey : null;
    this.isUsable = true;
    this.isSaved = true;
  }

  read() {
    try {
      const stored = JSON.parse(localStorage.getItem(this.key)) ?? this.ofVersion1();
      this.isUsable = !(stored.version > STORED_VERSION);
      this.isSaved &&= this.isUsable;
      return this.isUsable ? stored : {};
    } catch {
      this.isSaved = false;
      return {};
    }
  }

  // Version 1 kept no links, and did not say what was downloaded. So any answer may have been.
  ofVersion1() {
    const stored = this.firstKey && JSON.parse(localStorage.getItem(this.firstKey));
    if (stored?.version !== 1) return {};
    const { given = [], steps = [], position = null } = stored;
    const kept = [...given, ...steps.flat()].map(([key]) => {
      const [source, phrase, target] = JSON.parse(key);
      return [key, { source, phrase, target, score: 0, alternatives: [], context: ["", phrase, ""], isUnplaced: true }];
    });
    const links = new Map(kept);
    const sent = given.map(([key, answer]) => [key, [{ decision: decisionOf(links.get(key), answer), time: 0 }]]);
    return { given, kept, sent, steps, position };
  }

  // Stores the first of these states for which there is room.
  write(...states) {
    this.isSaved = this.isUsable && states.some((state) => {
      try {
        localStorage.setItem(this.key, JSON.stringify({ version: STORED_VERSION, ...state() }));
        return true;
      } catch {
        return false;
      }
    });
  }
}
