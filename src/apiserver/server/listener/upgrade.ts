import { ServerResponse, type IncomingMessage } from 'node:http';

/**
 * Node hands over an upgrade's socket with no response. With one, the request passes the same filters as any other, and
 * can be refused or answered in plain HTTP. The connection serves nothing after it.
 */
export function responseToUpgrade(request: IncomingMessage): ServerResponse {
  const { socket } = request;
  const response = new ServerResponse(request);
  response.shouldKeepAlive = false;
  response.assignSocket(socket);
  socket.on('drain', () => response.emit('drain'));
  response.once('finish', () => socket.destroySoon());
  return response;
}
