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

/** Answers in the shape of the call, from the call's own entries: a node that was not offered crashes some schedulers. */
export function filterReply({ NodeNames, Nodes }: Offer, excluded: Record<string, string>): object {
  const passed = NodeNames
    ? { NodeNames: NodeNames.filter((node) => !Object.hasOwn(excluded, node)) }
    : { Nodes: { items: Nodes?.items?.filter((node) => !Object.hasOwn(excluded, node.metadata.name)) ?? [] } };
  // "Unresolvable" tells the scheduler that evicting pods there would not help.
  return { ...passed, FailedAndUnresolvableNodes: excluded };
}
