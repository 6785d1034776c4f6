import { z } from 'zod';

// What kube-scheduler sends. Its Go types have no JSON tags, hence the capitals, and `null` for what is absent.

/** Over 100,000 node names, or about 3,000 whole Nodes. */
export const MAX_CALL_BYTES = 32 * 1024 * 1024;

const name = z.string().min(1).max(253);

const pod = z.object({
  metadata: z.object({ namespace: name, ownerReferences: z.array(z.object({ kind: z.string() })).optional() }),
});

/** One issue for a list, however many of its entries are wrong, so that a refusal costs no more than the call. */
function listOf<T>(isEntry: (entry: unknown) => boolean, message: string): z.ZodType<T[]> {
  return z.custom<T[]>((list) => Array.isArray(list) && list.every(isEntry), message);
}

const isName = (value: unknown): boolean => typeof value === 'string' && value !== '';
const node = z.object({ metadata: z.object({ name }) });
const nodes = listOf<z.output<typeof node>>((entry) => node.safeParse(entry).success, 'must be a list of named Nodes');

export const offer = z
  .object({
    Pod: pod,
    NodeNames: listOf<string>(isName, 'must be a list of node names').nullish(),
    Nodes: z.object({ items: nodes.nullish() }).nullish(),
  })
  .refine(({ NodeNames, Nodes }) => NodeNames || Nodes, 'NodeNames or Nodes is required');
export type Offer = z.output<typeof offer>;

export const binding = z.object({ PodName: name, PodNamespace: name, PodUID: name, Node: name });
export type Binding = z.output<typeof binding>;

export function offeredNames({ NodeNames, Nodes }: Offer): string[] {
  return NodeNames ?? Nodes?.items?.map((node) => node.metadata.name) ?? [];
}

/**
 * Answers in the shape of the call, from the call's own entries: a node that was not offered crashes some schedulers.
 * `passing` and `reasons` have an entry for each offered node.
 */
export function filterReply(call: Offer, passing: boolean[], reasons: (string | undefined)[]): object {
  const passes = (_node: unknown, index: number): boolean => passing[index] === true;
  const passed = call.NodeNames
    ? { NodeNames: call.NodeNames.filter(passes) }
    : { Nodes: { items: call.Nodes?.items?.filter(passes) ?? [] } };
  const excluded: Record<string, string | undefined> = Object.create(null);
  offeredNames(call).forEach((node, index) => {
    if (reasons[index]) excluded[node] = reasons[index];
  });
  // "Unresolvable" tells the scheduler that evicting pods there would not help.
  return { ...passed, FailedAndUnresolvableNodes: excluded };
}
