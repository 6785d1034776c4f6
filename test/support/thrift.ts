import tls from 'node:tls';

// These tests are bound by CPU. None of this changes what they check.

// conda-forge's API server picks P-384 when it is offered, which makes a handshake three times as dear.
tls.DEFAULT_ECDH_CURVE = 'X25519';
