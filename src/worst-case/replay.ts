import type { Finding } from "../contract/finding.js";
import { parseStored, readJson } from "../contract/stored.js";
import { type Target, type TargetOptions, withRecordedSubject } from "../subjects/target.js";
import { CERTIFICATE_FORMAT } from "./certificate.js";
import { WORST_CASE_CHECK } from "./join-curves.js";
import { verify } from "./verify.js";

/**
 * Verifies a certificate, given as a path or as JSON: `certified` if it proves its bound, `holds` if that is for
 * L = G = R = 1 alone, and `refuted` if not. With a target,
 * the code must also still have the coefficients that the certificate covers.
 */
export async function verifyCertificate(
  source: string | object,
  target?: Target,
  options: TargetOptions & { subject?: string } = {},
): Promise<Finding> {
  const [label, json] = typeof source === "string" ? [source, await readJson(source)] : ["The certificate", source];
  const certificate = parseStored(label, CERTIFICATE_FORMAT, json);
  const names = { subject: certificate.subject, check: WORST_CASE_CHECK, id: "certificate" };
  if (!target) return { ...names, ...verify(certificate) };
  return withRecordedSubject(target, options, certificate.subject, (subject) => {
    return { ...names, subject: subject.name, ...verify(certificate, subject) };
  });
}
