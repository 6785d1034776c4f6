import { clusterKind, type KubeObject } from './meta.ts';

export const KUBELET_SERVING = 'kubernetes.io/kubelet-serving';

export interface SigningRequest extends KubeObject {
  /** The API server fills in `username` and `groups`, from whoever created it. */
  spec: { request: string; signerName: string; usages?: string[]; username?: string; groups?: string[] };
  status?: { conditions?: { type: string; status: string; reason?: string; message?: string }[] };
}

export const SigningRequests = clusterKind<SigningRequest>(
  'certificates.k8s.io/v1',
  'CertificateSigningRequest',
  'certificatesigningrequests',
);

/** What the PKCS #10 request in `spec.request` asks for. */
export interface RequestedNames {
  /** Each attribute of the subject, such as `CN=worker`. */
  subject: string[];
  /** DNS names and IP addresses. */
  hosts: string[];
}
