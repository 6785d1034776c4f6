import ipaddr from 'ipaddr.js';

/** Inside the tunnel of every hosted cluster. The OpenVPN sets name it too. */
export const TUNNEL_NETWORK = '10.20.0.0/24';

/** Only IPv4 networks overlap: a schema has refused, or will refuse, whatever else is given. */
export function overlap(a: string, b: string): boolean {
  if (!ipaddr.IPv4.isValidCIDR(a) || !ipaddr.IPv4.isValidCIDR(b)) return false;
  const [[first, firstBits], [second, secondBits]] = [ipaddr.IPv4.parseCIDR(a), ipaddr.IPv4.parseCIDR(b)];
  return first.match(second, Math.min(firstBits, secondBits));
}
