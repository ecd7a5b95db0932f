import { Fault } from "./faults.js";

export async function sha256(bytes) {
  if (!crypto.subtle) throw new Fault("This page needs https. Tell whoever runs this site.");
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return [...digest].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}
