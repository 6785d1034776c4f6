import jsonPatch from 'fast-json-patch';
import type { KubeObject } from '../api/meta.ts';
import { formatProblem, type Problem } from '../api/problems.ts';
import { formatViolation, type Violation } from '../landscape/rules/rule.ts';

/** The `response` of an AdmissionReview, less its uid. */
export interface Answer {
  allowed: boolean;
  status?: { code: number; reason: string; message: string };
  warnings?: string[];
  patchType?: 'JSONPatch';
  patch?: string;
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
  return refusal(403, 'Forbidden', violations.map(formatViolation));
}

export function invalid(subject: string, problems: Problem[]): Answer {
  return refusal(
    400,
    'BadRequest',
    problems.map((problem) => `invalid: ${subject}: ${formatProblem(problem)}`),
  );
}

export function failed(cause: string): Answer {
  return refusal(500, 'InternalError', [`Berth could not decide: ${cause}. Try again; if it stays, see Berth's log.`]);
}

function refusal(code: number, reason: string, lines: string[]): Answer {
  const more = lines.length > MAX_REASONS ? [`and ${lines.length - MAX_REASONS} more`] : [];
  return { allowed: false, status: { code, reason, message: [...lines.slice(0, MAX_REASONS), ...more].join('\n') } };
}
