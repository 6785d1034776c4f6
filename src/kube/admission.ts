import jsonPatch from 'fast-json-patch';

/** The `response` of an AdmissionReview, less its uid. */
export interface Answer {
  allowed: boolean;
  status?: { code: number; reason: string; message: string };
  warnings?: string[];
  patchType?: 'JSONPatch';
  patch?: string;
}

/** An update carries two objects, and the API server takes up to 3 MiB for one. */
export const MAX_REVIEW_BYTES = 7 * 1024 * 1024;

/** The API server closes idle connections after 90 s. Closing them sooner races with its next call. */
export const KEEP_ALIVE_MS = 120_000;

/** More would bury the first, which is usually the cause of the rest. */
const MAX_REASONS = 5;

export function allowed(warnings: string[] = []): Answer {
  // The API server silently drops a warning that has a control character.
  return { allowed: true, warnings: warnings.slice(0, MAX_REASONS).map((warning) => warning.replace(/\p{Cc}/gu, ' ')) };
}

export function patched(given: object, wanted: object, warnings: string[] = []): Answer {
  const operations = jsonPatch.compare(given, wanted);
  if (operations.length === 0) return allowed(warnings);
  const patch = Buffer.from(JSON.stringify(operations)).toString('base64');
  return { ...allowed(warnings), patchType: 'JSONPatch', patch };
}

export function refusal(code: number, reason: string, lines: string[]): Answer {
  const more = lines.length > MAX_REASONS ? [`and ${lines.length - MAX_REASONS} more`] : [];
  return { allowed: false, status: { code, reason, message: [...lines.slice(0, MAX_REASONS), ...more].join('\n') } };
}

export function reviewOf(uid: string, answer: Answer): object {
  return { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response: { uid, ...answer } };
}
