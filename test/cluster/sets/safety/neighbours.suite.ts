import { expect, test } from 'vitest';
import { apply, catchUp, deployment, install, object, set, shop, uninstall, user } from './fixture.ts';

const registration = (caBundles: string[], timeoutSeconds = 5, rules = []) =>
  object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', 'filled', {
    webhooks: caBundles.map((caBundle, index) => ({
      name: `hook-${index}.example.com`,
      ...{ admissionReviewVersions: ['v1'], sideEffects: 'None', timeoutSeconds, rules },
      clientConfig: { caBundle, service: { namespace: 'default', name: 'absent' } },
    })),
  });
const secret = (data) => object('v1', 'Secret', 'filled', { data });

const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'scaled' };
const autoscaler = object('autoscaling/v2', 'HorizontalPodAutoscaler', 'scaled', {
  spec: { scaleTargetRef, minReplicas: 3, maxReplicas: 4 },
});
const resources = (spec) => ['scaled', 'fixed'].map((name) => deployment(name, { replicas: 1, ...spec }));

/** Kubernetes looks at a new autoscaler only after 15 s, which the other suites can fill. */
export const startAutoscaler = () => apply(set('scaled', { resources: [...resources(), autoscaler] }));

export function neighboursSuite() {
  test('what a manifest leaves empty stays as another controller fills it, and the rest is still repaired', async () => {
    const [ca, fixed] = [btoa(shop.ca), btoa('fixed')];
    const rules = [{ apiGroups: ['example.com'], apiVersions: ['v1'], resources: ['none'], operations: ['CREATE'] }];
    await install(
      set('filled', { resources: [secret({ csrf: '', fixed, once: fixed }), registration(['', btoa('\n')])] }),
    );
    expect((await user.get(secret())).data.csrf).toBe('');
    await user.patch(secret(), { data: { csrf: btoa('random'), fixed: btoa('edited') } });
    await user.patch(registration([]), { webhooks: registration([ca, ca], 9, rules).webhooks });
    const hooks = async () =>
      (await user.get(registration([]))).webhooks.map(({ clientConfig, timeoutSeconds }) => [
        clientConfig.caBundle,
        timeoutSeconds,
      ]);
    await expect.poll(async () => (await hooks()).map(([, timeout]) => timeout)).toEqual([5, 5]);
    expect(await hooks()).toEqual([
      [ca, 5],
      [ca, 5],
    ]);
    expect((await user.get(registration([]))).webhooks).toMatchObject([{ rules }, { rules }]);

    // A value that the set itself takes back is emptied.
    await install(set('filled', { resources: [secret({ csrf: '', fixed, once: '' })] }));
    expect((await user.get(secret())).data).toEqual({ csrf: btoa('random'), fixed, once: '' });
  });

  test('replicas stay as an autoscaler sets them, and are repaired where none does', async () => {
    const specOf = async (name) => (await user.get(deployment(name))).spec;
    await expect.poll(async () => (await specOf('scaled')).replicas).toBe(3);

    await shop.kubectl(['scale', 'deployment', 'fixed', '--replicas=2']);
    await install(set('scaled', { resources: [...resources({ minReadySeconds: 7 }), autoscaler] }));
    await catchUp();
    expect([await specOf('scaled'), await specOf('fixed')]).toMatchObject([
      { replicas: 3, minReadySeconds: 7 },
      { replicas: 1, minReadySeconds: 7 },
    ]);
    // Without its autoscaler, the manifest counts again.
    await install(set('scaled', { resources: resources({ minReadySeconds: 7 }) }));
    await expect.poll(async () => (await specOf('scaled')).replicas).toBe(1);
    await uninstall('scaled');
  });
}
