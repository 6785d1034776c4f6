import { z } from 'zod';

/** Something wrong with the shape of an input, and where. */
export interface Problem {
  path: PropertyKey[];
  message: string;
}

export function problemsOf(schema: z.ZodType, value: unknown): Problem[] {
  const result = schema.safeParse(value, { error: plainWords });
  return (result.error?.issues ?? []).map((issue) => ({
    path: issue.path,
    message: issue.code === 'invalid_key' ? `the key ${issue.issues[0]?.message}` : issue.message,
  }));
}

export function formatProblem({ path, message }: Problem): string {
  return path.length > 0 ? `${z.core.toDotPath(path)}: ${message}` : message;
}

function plainWords(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return 'is required';
  if (issue.code === 'invalid_value')
    return `must be one of ${issue.values.join(', ')}, not ${JSON.stringify(issue.input)}`;
  if (issue.code === 'invalid_type' && issue.expected === 'string' && typeof issue.input !== 'object') {
    return `must be text: write "${issue.input}" in quotes`;
  }
  return undefined;
}
