import { isDeepStrictEqual } from 'node:util';
import ipaddr from 'ipaddr.js';
import type { KubeObject } from '../../api/meta.ts';
import type { RequestedNames, SigningRequest } from '../../api/signing-request.ts';

const NODE_USER = 'system:node:';
const NODE_GROUP = 'system:nodes';
const USAGES = ['digital signature', 'key encipherment', 'server auth'];
const DNS_NAME = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;
const SERVICE_NAME = /^(localhost|kubernetes|kubernetes\.default)$|\.svc(\.|$)/;

export interface AddressedNode extends KubeObject {
  status?: { addresses?: { type: string; address: string }[] };
}

export interface ClusterNames {
  nodes: readonly AddressedNode[];
  /** Whether the API server's own certificate has this name or address. */
  isApiServer(host: string): boolean;
}

/**
 * Why a request for a kubelet's serving certificate may not be approved, if so. A node reports its own addresses, and
 * the CA that signs is the API server's too, so it is not enough that the Node lists a name.
 */
export function objectionTo(
  { spec: { username = '', groups = [], usages = [] } }: SigningRequest,
  names: RequestedNames | undefined,
  { nodes, isApiServer }: ClusterNames,
): string | undefined {
  if (!username.startsWith(NODE_USER) || !groups.includes(NODE_GROUP)) return `${username} is not a node`;
  if (!usages.includes('server auth') || usages.some((usage) => !USAGES.includes(usage))) {
    return 'its usages are not those of a server';
  }
  if (!names?.hosts.length) return 'it must ask for DNS names or IP addresses, and for nothing else';
  if (!isDeepStrictEqual(names.subject.toSorted(), [`CN=${username}`, `O=${NODE_GROUP}`])) {
    return `its subject is not O=${NODE_GROUP}, CN=${username}`;
  }
  const name = username.slice(NODE_USER.length);
  const node = nodes.find(({ metadata }) => metadata.name === name);
  if (!node) return `there is no Node ${name}`;

  const own = (node.status?.addresses ?? []).map(({ address }) => canonical(address));
  for (const host of names.hosts.map(canonical)) {
    if (!own.includes(host)) return `${host} is not an address of Node ${name}`;
    if (isApiServer(host)) return `${host} is an address of the API server`;
    if (!suitsANode(host)) return `${host} cannot be the address of a node`;
    const other = nodes.find((candidate) => candidate !== node && isReachedAt(candidate, host));
    if (other) return `${host} is an address of Node ${other.metadata.name}`;
  }
  return undefined;
}

function canonical(host: string): string {
  return ipaddr.isValid(host) ? ipaddr.process(host).toString() : host.toLowerCase();
}

function suitsANode(host: string): boolean {
  if (ipaddr.isValid(host)) return !['loopback', 'unspecified'].includes(ipaddr.parse(host).range());
  return DNS_NAME.test(host) && !SERVICE_NAME.test(host);
}

/** Nodes behind one gateway share their external address. It is called only where a node has no internal one. */
function isReachedAt({ status }: AddressedNode, host: string): boolean {
  const addresses = status?.addresses ?? [];
  const hasInternal = addresses.some(({ type }) => type === 'InternalIP');
  return addresses.some(
    ({ type, address }) => !(hasInternal && type.startsWith('External')) && canonical(address) === host,
  );
}
