import { Level } from 'level';

export async function using(opening, work) {
  const opened = await opening;
  try {
    return await work(opened);
  } finally {
    await opened.close();
  }
}

/** Works on a store's keys, behind the backend's back. */
export function withLevel(path, work) {
  const db = new Level(path, { valueEncoding: 'buffer' });
  return using(
    db.open().then(() => db),
    work,
  );
}
