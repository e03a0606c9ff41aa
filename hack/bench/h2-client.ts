import { once } from 'node:events';
import { connect } from 'node:tls';
import type { Credentials } from '../../src/testing/control-plane/https-client.js';

// The load shares the cores with what it measures. node:http2 would take as much CPU for a request as the server does,
// and h2load can neither vary a body nor check a reply. So this speaks just enough HTTP/2. It never reads a reply's
// headers: the benchmark judges a reply by its body.

const [DATA, HEADERS, RST_STREAM, SETTINGS, PING, GOAWAY, WINDOW_UPDATE] = [0, 1, 3, 4, 6, 7, 8];
const [END_STREAM, ACK, END_HEADERS] = [1, 1, 4];
const [INITIAL_WINDOW_SIZE, MAX_FRAME_SIZE] = [4, 5];
const SETTING_BYTES = 6;
/** What holds until the server's settings say otherwise. */
const [DEFAULT_WINDOW_BYTES, DEFAULT_FRAME_BYTES] = [65_535, 16_384];
const [ADD_TO_TABLE, NEWEST_IN_TABLE] = ['\x40', '\xbe'];
const HEAD_BYTES = 9;
const INBOX_BYTES = 64 * 1024;
const WINDOW_BYTES = 2 ** 30;
/** A stream's own window is never topped up, which only a reply of a gigabyte would notice. */
const SETTINGS_PAYLOAD = Buffer.from([0, INITIAL_WINDOW_SIZE, ...uint32(WINDOW_BYTES)]);

function frame(type: number, flags: number, stream: number, payload: Buffer = Buffer.alloc(0)) {
  const bytes = Buffer.allocUnsafe(HEAD_BYTES + payload.length);
  bytes.writeUIntBE(payload.length, 0, 3);
  bytes.set([type, flags], 3);
  bytes.writeUInt32BE(stream, 5);
  bytes.set(payload, HEAD_BYTES);
  return bytes;
}

function uint32(value: number) {
  const bytes = Buffer.allocUnsafe(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

/** HPACK's literal form, for text of up to 16,000 characters. */
function literal(text: string) {
  const extra = text.length - 127;
  const length = extra < 0 ? [text.length] : extra < 128 ? [127, extra] : [127, (extra & 127) | 128, extra >> 7];
  return String.fromCharCode(...length) + text;
}

export interface Request {
  readonly method?: string;
  readonly path: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string | Buffer;
}

interface Listener {
  onHead?: () => void;
  onData(chunk: Buffer): void;
  resolve(): void;
  reject(error: Error): void;
}

interface Server {
  readonly port: number;
  readonly ca: string;
  readonly user: Credentials;
}

export class H2Client {
  #socket;
  #streams = new Map<number, Listener>();
  #nextStream = 1;
  /** As Go's client does, it sends the token once and then refers to it. */
  #authorization = '';
  #outbox: Buffer[] = [];
  /** Every read lands here. A new buffer for each would cost more than the server spends on a list. */
  #inbox = Buffer.allocUnsafeSlow(INBOX_BYTES);
  #inboxLength = 0;
  #unacknowledged = 0;
  /** What is left of each body, and by how much its stream's window differs from a new stream's. */
  #uploads = new Map<number, { rest: Buffer; credit: number }>();
  #allowed = {
    connectionBytes: DEFAULT_WINDOW_BYTES,
    streamBytes: DEFAULT_WINDOW_BYTES,
    frameBytes: DEFAULT_FRAME_BYTES,
  };

  static async open(server: Server) {
    const client = new H2Client(server);
    await once(client.#socket, 'secureConnect');
    return client;
  }

  private constructor({ port, ca, user: { cert, key, token } }: Server) {
    if (token !== undefined)
      this.#authorization = `${ADD_TO_TABLE}${literal('authorization')}${literal(`Bearer ${token}`)}`;
    const onread = { buffer: () => this.#inbox.subarray(this.#inboxLength), callback: this.#receive.bind(this) };
    const options = { host: '127.0.0.1', port, ca, cert, key, ALPNProtocols: ['h2'], onread };
    const socket = (this.#socket = connect(options).setNoDelay());
    socket.on('error', () => undefined).on('close', () => this.#failAll('the connection closed'));
    this.#send(Buffer.from('PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n'));
    this.#send(frame(SETTINGS, 0, 0, SETTINGS_PAYLOAD));
    this.#send(frame(WINDOW_UPDATE, 0, 0, uint32(WINDOW_BYTES)));
  }

  /** Resolves when the reply has ended. A chunk lasts only for the call. */
  stream(
    { method = 'GET', path, headers = {}, body = '' }: Request,
    onData: (chunk: Buffer) => void,
    onHead?: () => void,
  ): Promise<void> {
    if (this.#socket.destroyed) return Promise.reject(new Error('the connection is closed'));
    const id = this.#nextStream;
    this.#nextStream += 2;
    const rest = typeof body === 'string' ? Buffer.from(body) : body;
    const content = body && { 'content-type': 'application/json', 'content-length': String(rest.length) };
    const all = {
      ':method': method,
      ':scheme': 'https',
      ':authority': 'bench',
      ':path': path,
      'user-agent': 'bench',
      ...content,
      ...headers,
    };
    let block = '';
    for (const [name, value] of Object.entries(all)) block += `\0${literal(name)}${literal(value)}`;
    block += this.#authorization;
    this.#authorization &&= NEWEST_IN_TABLE;
    this.#send(frame(HEADERS, END_HEADERS | (body ? 0 : END_STREAM), id, Buffer.from(block, 'latin1')));
    if (body) {
      this.#uploads.set(id, { rest, credit: 0 });
      this.#upload();
    }
    return new Promise((resolve, reject) => this.#streams.set(id, { onHead, onData, resolve, reject }));
  }

  async text(request: Request) {
    let text = '';
    await this.stream(request, (chunk) => (text += chunk.toString('latin1')));
    return text;
  }

  close() {
    this.#socket.destroy();
  }

  #send(bytes: Buffer) {
    if (this.#outbox.push(bytes) === 1) setImmediate(() => this.#socket.write(Buffer.concat(this.#outbox.splice(0))));
  }

  /** Sends as much of the bodies as the server's windows allow, the oldest first. */
  #upload() {
    const allowed = this.#allowed;
    for (const [id, upload] of this.#uploads) {
      while (upload.rest.length > 0) {
        const window = Math.min(allowed.connectionBytes, allowed.streamBytes + upload.credit);
        const length = Math.min(upload.rest.length, allowed.frameBytes, window);
        if (length <= 0) break;
        this.#send(frame(DATA, length === upload.rest.length ? END_STREAM : 0, id, upload.rest.subarray(0, length)));
        upload.rest = upload.rest.subarray(length);
        upload.credit -= length;
        allowed.connectionBytes -= length;
      }
      if (upload.rest.length === 0) this.#uploads.delete(id);
    }
  }

  #onSettings(payload: Buffer) {
    for (let at = 0; at < payload.length; at += SETTING_BYTES) {
      const [setting, value] = [payload.readUInt16BE(at), payload.readUInt32BE(at + 2)];
      if (setting === INITIAL_WINDOW_SIZE) this.#allowed.streamBytes = value;
      if (setting === MAX_FRAME_SIZE) this.#allowed.frameBytes = value;
    }
    this.#send(frame(SETTINGS, ACK, 0));
    this.#upload();
  }

  #onWindowUpdate(id: number, bytes: number) {
    const upload = this.#uploads.get(id);
    if (id === 0) this.#allowed.connectionBytes += bytes;
    else if (upload) upload.credit += bytes;
    this.#upload();
  }

  #receive(length: number) {
    let bytes = this.#inbox.subarray(0, this.#inboxLength + length);
    while (bytes.length >= HEAD_BYTES && bytes.length >= HEAD_BYTES + bytes.readUIntBE(0, 3)) {
      const end = HEAD_BYTES + bytes.readUIntBE(0, 3);
      this.#onFrame(bytes.readUInt8(3), bytes.readUInt8(4), bytes.readUInt32BE(5), bytes.subarray(HEAD_BYTES, end));
      bytes = bytes.subarray(end);
    }
    this.#inboxLength = bytes.copy(this.#inbox);
    return true;
  }

  #onFrame(type: number, flags: number, id: number, payload: Buffer) {
    const stream = this.#streams.get(id);
    if (type === HEADERS) stream?.onHead?.();
    if (type === DATA) {
      stream?.onData(payload);
      if ((this.#unacknowledged += payload.length) > WINDOW_BYTES / 2) {
        this.#send(frame(WINDOW_UPDATE, 0, 0, uint32(this.#unacknowledged)));
        this.#unacknowledged = 0;
      }
    }
    if ((type === DATA || type === HEADERS) && flags & END_STREAM) {
      this.#streams.delete(id);
      stream?.resolve();
    } else if (type === RST_STREAM) {
      this.#uploads.delete(id);
      this.#streams.delete(id);
      stream?.reject(new Error(`the server reset a stream, with code ${payload.readUInt32BE()}`));
    } else if (type === SETTINGS && !(flags & ACK)) this.#onSettings(payload);
    else if (type === WINDOW_UPDATE) this.#onWindowUpdate(id, payload.readUInt32BE());
    else if (type === PING && !(flags & ACK)) this.#send(frame(PING, ACK, 0, payload));
    else if (type === GOAWAY) this.#failAll('the server sent GOAWAY');
  }

  #failAll(why: string) {
    for (const { reject } of this.#streams.values()) reject(new Error(why));
    this.#streams.clear();
  }
}
