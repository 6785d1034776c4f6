import type { Definition } from '../api/definition.ts';
import type { KubeObject } from '../api/meta.ts';
import { formatProblem, type Problem, problemsOf } from '../api/problems.ts';
import { type Answer, invalid } from './answer.ts';
import type { Call } from './review.ts';

/** What is wrong with the shape of a spec. As with the rules, an update answers only for what it adds. */
export function specProblems({ kind, object, before }: Call): Problem[] {
  const problems = problemsIn(kind, object);
  if (!before || problems.length === 0) return problems;
  const old = problemsIn(kind, before).map(formatProblem);
  return problems.filter((problem) => !old.includes(formatProblem(problem)));
}

export function refuseInput({ kind, key, object }: Call, problems: Problem[]): Answer {
  return invalid(`${kind.kind} ${key}${object.metadata.name ? '' : (object.metadata.generateName ?? '')}`, problems);
}

function problemsIn(kind: Definition, object: KubeObject & { spec?: unknown }): Problem[] {
  return problemsOf(kind.spec, object.spec).map(({ path, message }) => ({ path: ['spec', ...path], message }));
}
