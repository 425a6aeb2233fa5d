// The numbers that scores and findings rest on. Changing one needs a new `SCORER_REVISION`.

// What a call scores

/** More matches than this point nowhere. */
export const BROAD = 50;
/** From this relevance on, a read counts as related to the task. */
export const RELEVANT = 0.5;

export const READ = {
  /** A read of what a search returned is strong evidence, whatever confidence was posted. */
  locatedFloor: 0.8,
  /** A read that is unrelated to the task must not pass the default gate by itself. */
  unrelatedCeiling: 0.45,
  /** The relevances between which a read moves from that ceiling to that floor. */
  slide: { from: 0.2, to: 0.8 },
  /** Lifts an unrelated read of a record just over one half, since its key may come from the user. */
  recordCredit: 1.15,
};

// How calls add up to evidence

/** The share of an independent source's weight that an agreeing tool gets: they share one run. */
export const AGREEING = 0.6;
/** The same share for the best call about something else. */
export const UNRELATED = 0.25;
/** Short of certainty, so that agreement can always add something. */
export const SUREST = 0.99;
/** Says nothing either way. Penalties lower a score towards this, and never through it. */
export const NEUTRAL = 0.5;

// Penalties, in points. A plain call costs one.

export const PENALTY = {
  /** Halves the margin over neutral. It sets the scale alone: a short, corroborated run scores over 0.85. */
  halving: 36,
  /** A long request has many ways to be wrong. */
  charactersAPoint: 200,
  /** Length counts in steps, so that one more letter does not move a uniform agent's runs across a gate. */
  lengthStep: 25,
  /** An agent that asks the same thing again has lost its way. */
  repeat: 4,
  /** No call costs more. Each tool that agrees takes as much away, so agreement is never a loss. */
  heaviestCall: 6,
  /** Agreement among this many tools leaves nothing to wish for. */
  fullAgreement: 4,
  /** For support of 0, and in proportion above. It keeps posted confidences and relevance in the score. */
  weakSupport: 12,
  /** No check has passed on the work as it stands. */
  unverified: 12,
  /** The last thing tried did not work. A miss that the run got past costs no more than any call. */
  badEnding: 24,
};

// When a finding fires

/** A second identical failure may be bad luck. The third is not. */
export const TOO_OFTEN = 3;
/** One error may answer a few different guesses, as "not found" does. After this many, the arguments are not the cause. */
export const TOO_OFTEN_FOR_A_TOOL = 6;
/** Honest work edits a file a few times, but seldom this often. */
export const CHURN = 5;
/** One search and one read locate a thing. Explaining it takes more. */
export const FEWEST_LOOKUPS = 3;

/** A cycle is a loop in its fourth round. Going back to a thing once or twice is ordinary. */
export const LOOP_ROUNDS = 4;
/** A cycle of one or two calls gets more rounds, since they cost little. */
export const FEWEST_LOOP_CALLS = 10;
/** Each call is compared with this many before it. */
export const LONGEST_CYCLE = 12;

// Reading results and commands

/** All of a stored text, whose 4,000 characters may each take two UTF-16 units. */
export const MOST_CHARACTERS_READ = 8_000;
/** An error in place of a document is brief. A longer text that opens like one is the document. */
export const LONGEST_ERROR = 600;
export const MOST_ERROR_LINES = 6;
/** A job's state fits in this. In a longer output, "running" is only a word. */
export const STATE_CHARACTERS = 400;
/** Enough for a process's streams, inside MCP content, inside a JSON-RPC reply. */
export const DEEPEST_WRAPPING = 4;
/** A longer list of text parts is a list of results. */
export const MOST_PARTS = 8;
/** A command shows what it does within this many programs, and a program within this many words. */
export const MOST_INVOCATIONS = 32;
export const MOST_WORDS_READ = 32;

// Reading names and goals

/** A longer argument is content, and names nothing. */
export const LONGEST_NAME = 300;
/** A shorter name is in any output by chance. */
export const SHORTEST_NAME = 3;
/** A shorter stem turns up by chance inside other words, so it must stand as a word of its own. */
export const DISTINCTIVE_LENGTH = 7;
/** Beyond this many extensions, a stem is a numbering scheme and no longer a subject. */
export const MOST_EXTENSIONS = 16;
/** A request states its sort in its first line; the rest is background, logs and code. */
export const OPENING_CHARACTERS = 240;
/** A shorter first line is a greeting or a heading. */
export const SHORTEST_LINE = 16;
/** A longer goal is a request, and not the bare name of a topic. */
export const LONGEST_TOPIC = 80;

// Limits that keep a run's state small and each step quick

/** Of a conversation with more answers, a fit reads those with the least evidence. Each takes about a kilobyte. */
export const MOST_ANSWERS = 32;
/** Of a longer target or hit, only the end is read. */
export const LONGEST_PATH = 1_000;
/** No agent looks further down a list of results. */
export const MOST_HITS_READ = 1_000;
/** Hits beyond this many are counted, but not remembered. */
export const MOST_TARGETS = 10_000;
/** Edited folders beyond this many are not remembered. Only a finding that informs reads them. */
export const MOST_FOLDERS = 10_000;
/** Further tools on one subject would add nothing that shows. */
export const MOST_SOURCES = 8;
/** A read follows from one of the last few searches, so only their outputs are kept. */
export const MOST_SEARCH_OUTPUTS = 3;
/** Hashed words stop here, so that there is always room for the tools that a long run ends on. */
export const MOST_WORDS = 224;
/** With those, the hashed words of a run fit half a kilobyte. */
export const MOST_ENTRIES = 256;
/** An answer's different words are hashed up to here. */
export const MOST_ANSWER_WORDS = 128;
