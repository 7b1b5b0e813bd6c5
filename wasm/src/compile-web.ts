// "#compile" in a browser or a worker.
export async function compile(url: URL): Promise<WebAssembly.Module> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  // Streaming would refuse the file from a host that does not know its type.
  return WebAssembly.compile(await response.arrayBuffer());
}
