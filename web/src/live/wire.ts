// One question to the server. src/front/serve/answer_stream.h describes the answer.
import type { Query } from "../source";

export interface Diagnostic {
  code: string;
  file: string | null;
  line: number | null;
  column: number | null;
  cause: string;
  fix: string;
}

export class Refusal extends Error {
  constructor(readonly diagnostic: Diagnostic) {
    super(diagnostic.fix ? `${diagnostic.cause}; ${diagnostic.fix}` : diagnostic.cause);
  }
}

/** All that decides a design's figures. `set` and `faults` are as the flags take them. */
export interface Variant {
  spec: string;
  set: readonly string[];
  faults: readonly string[];
}

export interface Question {
  name: string;
  variant?: Variant;
  query?: Query;
  files?: { field: "dropped" | "attachment"; list: readonly File[] };
}

export interface Progress {
  task: string;
  done: number;
}

type Line = Progress | { errors: [Diagnostic] } | { bytes: number };

const NEWLINE = 10;
const GONE = "railfab serve does not answer; start it again, and your edits stay";

function form({ variant, query, files }: Question): FormData {
  const body = new FormData();
  body.append("details", JSON.stringify({ ...variant, query }));
  files?.list.forEach((file) => body.append(files.field, file));
  return body;
}

async function readAnswer(
  reader: ReadableStreamDefaultReader<Uint8Array>,
  onProgress: (progress: Progress) => void,
): Promise<Blob> {
  let lines = new Uint8Array();
  let expected: number | undefined;
  const pieces: Uint8Array[] = [];
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    let rest = next.value;
    while (expected === undefined && rest.length > 0) {
      const end = rest.indexOf(NEWLINE) + 1 || rest.length;
      lines = Uint8Array.from([...lines, ...rest.subarray(0, end)]);
      rest = rest.subarray(end);
      if (lines.at(-1) !== NEWLINE) break;
      const line = JSON.parse(new TextDecoder().decode(lines)) as Line;
      lines = new Uint8Array();
      if ("errors" in line) throw new Refusal(line.errors[0]);
      if ("bytes" in line) expected = line.bytes;
      else onProgress(line);
    }
    pieces.push(rest);
  }
  const answer = new Blob(pieces);
  if (answer.size !== expected) throw new Error(GONE);
  return answer;
}

/** Aborting closes the connection, which stops the server's work. */
export async function send(
  question: Question,
  signal?: AbortSignal,
  onProgress: (progress: Progress) => void = () => undefined,
): Promise<Blob> {
  try {
    const options = { method: "POST", body: form(question), signal };
    const response = await fetch(`internal/${question.name}`, options);
    if (!response.ok || !response.body) throw new Error(await response.text());
    return await readAnswer(response.body.getReader(), onProgress);
  } catch (cause) {
    signal?.throwIfAborted();
    throw cause instanceof TypeError ? new Error(GONE) : cause;
  }
}

export async function parsed<T>(answer: Promise<Blob>): Promise<T> {
  return JSON.parse(await (await answer).text()) as T;
}
