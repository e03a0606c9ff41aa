const PREFIX = 'twin.';

/** A group or an apiVersion as the twin spells it. */
export const toTwin = (name: string): string => PREFIX + name;

export const fromTwin = (name: string): string => name.slice(PREFIX.length);
