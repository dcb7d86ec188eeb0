// The studio's own files, each fetched once.

const fetched = new Map<string, Promise<ArrayBuffer>>();

export function asset(path: string): Promise<ArrayBuffer> {
  const load = async (): Promise<ArrayBuffer> => {
    try {
      const response = await fetch(path);
      if (!response.ok) throw new Error(`status ${response.status}`);
      return await response.arrayBuffer();
    } catch (cause) {
      fetched.delete(path);
      throw new Error(`The studio could not load ${path}. Is the network there?`, { cause });
    }
  };
  if (!fetched.has(path)) fetched.set(path, load());
  return fetched.get(path) as Promise<ArrayBuffer>;
}

export const textAsset = async (path: string): Promise<string> =>
  new TextDecoder().decode(await asset(path));
