// As child.py, for onnxruntime-web's WASM build. NODE_PATH says where that is installed.
const ort = require("onnxruntime-web");
const lines = require("node:readline");

const answer = (text) => process.stdout.write(JSON.stringify(text) + "\n");
console.log = console.error;
ort.env.wasm.numThreads = 1;
ort.env.logLevel = "fatal";

(async () => {
  answer([ort.env.versions.web, null]);
  for await (const line of lines.createInterface({ input: process.stdin })) {
    try {
      const options = { executionProviders: ["wasm"], logSeverityLevel: 4 };
      await (await ort.InferenceSession.create(Buffer.from(line, "base64"), options)).release();
      answer("");
    } catch (error) {
      // After a trap, the module's memory cannot be trusted.
      if (error instanceof WebAssembly.RuntimeError) process.exit(1);
      answer(String(error));
    }
  }
})();
