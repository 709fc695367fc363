// The test kit waits a minute for Pi, and a real model on a small machine may take far longer.
process.env.PATIENCE_MS ??= String(15 * 60_000);
