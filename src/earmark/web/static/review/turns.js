// A segment's words, who says them, and the labels that show it.
import { el } from "../shared/page.js";
import { say } from "../shared/wording.js";

// Returns a segment's words, each with the `utterance` that says who speaks.
export function wordsOf(entry) {
  const utterances = entry?.utterances.flatMap((utterance) => Array(utterance.size).fill(utterance)) ?? [];
  return utterances.map((utterance, place) => ({ ...entry.words[place], utterance }));
}

export const middleOf = (word) => (word.start + word.end) / 2;
export const isWithin = (word, start, end) => start <= middleOf(word) && middleOf(word) <= end;
export const within = (entry, { start, end }) => wordsOf(entry).filter((word) => isWithin(word, start, end));
export const textOf = (words) => words.map((word) => word.text).join(" ");

// Groups words into turns, as the server does for a correction. A turn also ends where doubt about its speaker starts or stops.
export function turnsOf(words) {
  const turns = [];
  for (const word of words) {
    const { speaker, doubtful } = word.utterance;
    if (turns.at(-1)?.speaker !== speaker || turns.at(-1).doubtful !== doubtful) turns.push({ speaker, doubtful, words: [] });
    turns.at(-1).words.push(word);
  }
  return turns;
}

export const nameOf = ({ speaker, doubtful }) => (doubtful ? say("maybeSpeaker", { speaker }) : speaker);

export function speakerLabel({ speaker, doubtful }) {
  const title = doubtful ? say("doubtfulSpeaker", { speaker }) : speaker;
  return speaker && el(doubtful ? "b.speaker.unsure" : "b.speaker", { title }, nameOf({ speaker, doubtful }));
}
