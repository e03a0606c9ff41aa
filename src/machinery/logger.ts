type LogMethod = (fields: Record<string, unknown>, message: string) => void;

/** Messages are constants; whatever a user wrote goes in the fields. An error goes under `err`. */
export interface Logger {
  readonly debug: LogMethod;
  readonly info: LogMethod;
  readonly warn: LogMethod;
  readonly error: LogMethod;
}

const ignore: LogMethod = () => undefined;

export const silentLogger: Logger = { debug: ignore, info: ignore, warn: ignore, error: ignore };
