import type { V1Deployment, V1Job, V1Pod, V1Service } from '@kubernetes/client-node';
import type { Kind, Wire } from './meta.ts';

export type Deployment = Wire<V1Deployment>;
export const Deployments: Kind<Deployment> = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  plural: 'deployments',
  namespaced: true,
};

export type Job = Wire<V1Job>;
export const Jobs: Kind<Job> = { apiVersion: 'batch/v1', kind: 'Job', plural: 'jobs', namespaced: true };

export type Pod = Wire<V1Pod>;
export const Pods: Kind<Pod> = { apiVersion: 'v1', kind: 'Pod', plural: 'pods', namespaced: true };

export type Service = Wire<V1Service>;
export const Services: Kind<Service> = { apiVersion: 'v1', kind: 'Service', plural: 'services', namespaced: true };
