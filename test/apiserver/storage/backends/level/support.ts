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
export const withLevel = (path, work) => using(new Level(path, { valueEncoding: 'buffer' }), work);
