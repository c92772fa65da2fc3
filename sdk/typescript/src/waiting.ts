/** Seconds on a clock that never goes back. */
export function now(): number {
  return performance.now() / 1000;
}

/** Gives false if it was stopped. */
export function sleep(seconds: number, stop?: AbortSignal): Promise<boolean> {
  return new Promise((resolve) => {
    if (stop?.aborted) return resolve(false);
    const wake = () => {
      clearTimeout(timer);
      stop?.removeEventListener("abort", wake);
      resolve(!stop?.aborted);
    };
    const timer = setTimeout(wake, seconds * 1000);
    stop?.addEventListener("abort", wake);
  });
}

/** Wakes those who wait for some state to change. */
export class Condition {
  #waiting: (() => void)[] = [];

  async wait(seconds?: number): Promise<void> {
    const timer =
      seconds === undefined ? undefined : setTimeout(() => this.notify(), seconds * 1000);
    await new Promise<void>((resolve) => this.#waiting.push(resolve));
    clearTimeout(timer);
  }

  notify(): void {
    if (this.#waiting.length > 0) for (const wake of this.#waiting.splice(0)) wake();
  }
}
