// A WebAssembly.Module. Node's types lack that name, and the browser's give it no members.
export type CompiledModule = object;

export type Factory<Exports> = (options: {
  instantiateWasm(imports: object, receive: (instance: object) => void): void;
}) => Promise<Exports>;

// Starts Emscripten's code on a module that is already compiled.
export function instantiate<Exports>(create: Factory<Exports>, module: CompiledModule): Promise<Exports> {
  return new Promise((resolve, reject) => {
    create({
      instantiateWasm: (imports, receive) =>
        void WebAssembly.instantiate(module as WebAssembly.Module, imports as WebAssembly.Imports).then(
          receive,
          reject,
        ),
    }).then(resolve, reject);
  });
}
