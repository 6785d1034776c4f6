import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/** Does what a Service does: hands each new connection to the next replica. */
export class Front {
  #ports: number[] = [];
  #turn = 0;
  readonly #open = new Map<Socket, number>();
  readonly #server = createServer({ noDelay: true }, (socket) => this.#pass(socket));

  async listen(): Promise<string> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    return `https://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  get ports(): number[] {
    return this.#ports;
  }

  /** Connections to any other port are closed, and the API server has noticed when this resolves. */
  async route(ports: number[]): Promise<void> {
    this.#ports = ports;
    await this.hangUp(ports);
  }

  /** Closes the open connections, but for those to the `spared` ports. */
  async hangUp(spared: number[] = []): Promise<void> {
    const leaving = [...this.#open].filter(([, port]) => !spared.includes(port)).map(([socket]) => socket);
    await Promise.all(leaving.map((socket) => new Promise((closed) => socket.once('close', closed).end())));
  }

  /** As when an endpoint is removed: new connections avoid the port, and open ones stay. */
  withdraw(port: number): void {
    this.#ports = this.#ports.filter((other) => other !== port);
  }

  /** Open connections to other ports, withdrawn ones too, stay. */
  add(port: number): void {
    this.#ports = [...this.#ports, port];
  }

  close(): void {
    this.#server.close();
    for (const socket of this.#open.keys()) socket.destroy();
  }

  #pass(socket: Socket): void {
    socket.on('error', () => {});
    const port = this.#ports[this.#turn++ % this.#ports.length];
    if (!port) return void socket.destroy();
    const replica = connect({ host: '127.0.0.1', port, noDelay: true }).on('error', () => socket.destroy());
    this.#open.set(socket, port);
    socket.on('close', () => {
      this.#open.delete(socket);
      replica.destroy();
    });
    // What the API server still sends must be read, or its hanging up would never be seen.
    replica.on('close', () => socket.unpipe().end().resume());
    socket.pipe(replica, { end: true });
    replica.pipe(socket);
  }
}
