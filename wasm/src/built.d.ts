// What Emscripten builds from binding.cpp and ranking_binding.cpp. ../build-package puts it in dist/built.
declare module "*/rooftile.js" {
  const createModule: import("./instantiate.ts").Factory<{
    answerJsonWithFiles(
      request: string,
      files: object[],
      onProgress: ((fraction: number) => void) | undefined,
    ): string;
  }>;
  export default createModule;
}

declare module "*/ranking.js" {
  const createModule: import("./instantiate.ts").Factory<{ answerJson(request: string): string }>;
  export default createModule;
}
