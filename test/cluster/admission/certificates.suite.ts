import { afterAll, beforeAll, expect, test } from 'vitest';
import { Secrets, secretData, secretText } from '../../../src/api/core.ts';
import { awaitWebhooks } from '../../../src/dev/readiness.ts';
import { REGISTRATION_KINDS, secretsOf, trusting, withSecret } from '../../../src/install/registrations.ts';
import { waitUntil } from '../../../src/kube/wait.ts';
import { hasExpired, isTrustedBy } from '../../../src/pki/identity.ts';
import { newIdentity, registeredBundles, servedAt, storedRegistrations } from '../../support/certificates.ts';
import type { Replica, TestLandscape } from '../../support/landscape.ts';

const SECRET = 'berth-system/berth-certificates';
const INJECT = 'cert-manager.io/inject-ca-from';
const [Validating, Mutating] = REGISTRATION_KINDS;

export function certificateSuite(shared: { land: TestLandscape }) {
  let land: TestLandscape;
  let replica: Replica;
  let stale: string;
  const own = async (key) => secretText(await land.get(Secrets, SECRET), key);
  const versions = async () => (await storedRegistrations(land)).map(({ metadata }) => metadata.resourceVersion);
  const edit = async (kind, change) => land.admin.replace(kind, change(await land.get(kind, 'berth')));
  const untilRight = async () => expect.poll(() => registeredBundles(land)).toEqual([[await own('ca.crt')]]);

  /** Berth looks at the validating registration first, so by the repair of the other it has passed this one by. */
  async function afterAFullRound() {
    await edit(Mutating, (stored) => trusting(stale, stored));
    const bundle = async () => atob((await land.get(Mutating, 'berth')).webhooks[0].clientConfig.caBundle);
    await expect.poll(bundle).toBe(await own('ca.crt'));
  }

  beforeAll(async () => {
    ({ land } = shared);
    stale = (await newIdentity()).ca;
    const before = await versions();
    replica = await land.startReplica();
    await waitUntil('its term has begun with a new secret', async () =>
      (await versions()).every((version) => !before.includes(version)),
    );
  });
  afterAll(() => replica.stop());

  test('repeating init changes neither the Secret nor a registration', async () => {
    const generations = async () => (await storedRegistrations(land)).map(({ metadata }) => metadata.generation);
    const before = [await land.get(Secrets, SECRET), await generations()];
    await land.init();
    expect([await land.get(Secrets, SECRET), await generations()]).toEqual(before);
  });

  test.each(['stale', 'empty', 'garbled'])('a caBundle that was made %s is repaired within 5 s', async (how) => {
    const bundle = { stale, empty: '', garbled: '-----BEGIN CERTIFICATE-----\nAA\n-----END CERTIFICATE-----\n' }[how];
    for (const kind of REGISTRATION_KINDS) await edit(kind, (stored) => trusting(bundle, stored));
    await expect.poll(() => registeredBundles(land), { timeout: 5000 }).toEqual([[await own('ca.crt')]]);
    await awaitWebhooks(land.admin);
  });

  test('a selector that the platform adds causes no write, and survives a repair and init', async () => {
    const namespaceSelector = { matchExpressions: [{ key: 'control-plane', operator: 'DoesNotExist' }] };
    const { metadata } = await edit(Validating, (stored) => ({
      ...stored,
      webhooks: stored.webhooks.map((webhook) => ({ ...webhook, namespaceSelector })),
    }));
    await afterAFullRound();
    expect((await versions())[0]).toBe(metadata.resourceVersion);

    await edit(Validating, (stored) => trusting(stale, stored));
    await untilRight();
    await land.init();
    for (const webhook of (await land.get(Validating, 'berth')).webhooks)
      expect(webhook.namespaceSelector).toEqual(namespaceSelector);
  });

  test("the caBundle of a registration with cert-manager's annotation is left to its injector", async () => {
    await land.patch(Validating, 'berth', { metadata: { annotations: { [INJECT]: 'berth-system/berth-serving' } } });
    const { metadata } = await edit(Validating, (stored) => trusting(stale, stored));
    await afterAFullRound();
    expect((await versions())[0]).toBe(metadata.resourceVersion);
    await land.patch(Validating, 'berth', { metadata: { annotations: { [INJECT]: null } } });
    await untilRight();
  });

  test('a certificate that expired while Berth was down is renewed, under the same CA', async () => {
    await replica.stop();
    const authority = { cert: await own('ca.crt'), key: await own('ca.key') };
    const { cert, key } = await newIdentity({ authority, days: -0.001 });
    await land.patch(Secrets, SECRET, { data: secretData({ 'tls.crt': cert, 'tls.key': key }) });
    replica = await land.startReplica();
    const served = await servedAt(replica.port);
    expect([hasExpired(served), isTrustedBy([authority.cert], served)]).toEqual([false, true]);
  });

  test('a certificate in the last third of its life is replaced without a restart', async () => {
    const authority = { cert: await own('ca.crt'), key: await own('ca.key') };
    const { cert, key } = await newIdentity({ authority, days: 0.001 });
    await land.patch(Secrets, SECRET, { data: secretData({ 'tls.crt': cert, 'tls.key': key }) });
    await expect.poll(() => own('tls.crt')).not.toBe(cert);
    await expect.poll(() => servedAt(replica.port)).toBe(await own('tls.crt'));
  });

  test('init moves the registrations between a URL and the Service, after the holder has written to both', async () => {
    const configs = async () =>
      (await storedRegistrations(land)).flatMap(({ webhooks }) => webhooks.map((hook) => hook.clientConfig));
    await replica.stop();
    replica = await land.startReplica({ pathSecretMs: 200 });
    for (const [outside, field] of [
      [{ outside: undefined }, 'service'],
      [{}, 'url'],
    ]) {
      const secrets = secretsOf(await storedRegistrations(land));
      await expect.poll(async () => secretsOf(await storedRegistrations(land))).not.toContain(secrets[0]);
      await land.init(outside);
      for (const config of await configs()) expect(Object.keys(config).sort()).toEqual(['caBundle', field]);
    }
  });

  test('paths without a secret work, until the holder has given them one', async () => {
    await replica.stop();
    for (const kind of REGISTRATION_KINDS) await edit(kind, (stored) => withSecret('', stored));
    await land.init();
    replica = await land.startReplica();
    expect(secretsOf(await storedRegistrations(land))).toEqual(['']);
    await replica.stop();
    replica = await land.startReplica({ pathSecretMs: 200 });
    await expect.poll(async () => secretsOf(await storedRegistrations(land))).not.toContain('');
  });

  test('without a URL, init leaves the CA to cert-manager or registers its own', async () => {
    await replica.stop();
    const registered = async (certificates) => {
      await land.init({ certificates, outside: undefined });
      const [{ metadata, webhooks }] = await storedRegistrations(land);
      return [metadata.annotations?.[INJECT], webhooks[0].clientConfig.service.name, await registeredBundles(land)];
    };
    for (const kind of REGISTRATION_KINDS) await land.remove(kind, 'berth');
    expect(await registered('mounted')).toEqual(['berth-system/berth-serving', 'berth', [[]]]);
    expect(await registered('own')).toEqual([undefined, 'berth', [[await own('ca.crt')]]]);
    await land.init();
  });
}
