import jsonPatch from 'fast-json-patch';
import type { KubeObject } from '../api/meta.ts';
import { formatProblem, type Problem } from '../api/problems.ts';
import { formatViolation, type Violation } from '../landscape/rules/rule.ts';

/** A decision in a few words. It goes into the API server's audit annotations, and into the log. */
export interface Trail {
  verdict: 'admitted' | 'placed' | 'waits' | 'refused' | 'invalid' | 'failed';
  /** Each violated rule with what became of it, such as `known-purpose=Warn`. */
  rules?: string;
  cluster?: string;
  /** The name that Berth gave a request with `generateName`. */
  name?: string;
}

/** The `response` of an AdmissionReview, less its uid. */
export interface Answer {
  allowed: boolean;
  status?: { code: number; reason: string; message: string };
  warnings?: string[];
  patchType?: 'JSONPatch';
  patch?: string;
  auditAnnotations?: Trail;
}

/** More would bury the first, which is usually the cause of the rest. */
const MAX_REASONS = 5;

export function allowed(warnings: string[] = []): Answer {
  // The API server silently drops a warning that has a control character.
  return { allowed: true, warnings: warnings.slice(0, MAX_REASONS).map((warning) => warning.replace(/\p{Cc}/gu, ' ')) };
}

export function patched(given: KubeObject, wanted: KubeObject, warnings: string[] = []): Answer {
  const operations = jsonPatch.compare(given, wanted);
  if (operations.length === 0) return allowed(warnings);
  const patch = Buffer.from(JSON.stringify(operations)).toString('base64');
  return { ...allowed(warnings), patchType: 'JSONPatch', patch };
}

export function denied(violations: Violation[]): Answer {
  const rules = [...new Set(violations.map(({ rule }) => `${rule}=Deny`))].join(',');
  return {
    ...refusal(403, 'Forbidden', violations.map(formatViolation)),
    auditAnnotations: { verdict: 'refused', rules },
  };
}

export function invalid(subject: string, problems: Problem[]): Answer {
  const lines = problems.map((problem) => `invalid: ${subject}: ${formatProblem(problem)}`);
  return { ...refusal(400, 'BadRequest', lines), auditAnnotations: { verdict: 'invalid' } };
}

export function failed(cause: string): Answer {
  const line = `Berth could not decide: ${cause}. Try again; if it stays, see Berth's log.`;
  return { ...refusal(500, 'InternalError', [line]), auditAnnotations: { verdict: 'failed' } };
}

function refusal(code: number, reason: string, lines: string[]): Answer {
  const more = lines.length > MAX_REASONS ? [`and ${lines.length - MAX_REASONS} more`] : [];
  return { allowed: false, status: { code, reason, message: [...lines.slice(0, MAX_REASONS), ...more].join('\n') } };
}
