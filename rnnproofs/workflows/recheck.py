"""Verifying a certificate again, with none of the code that searched for it."""

from pathlib import Path

from rnnproofs.certificates import ArbBalls, Rejected
from rnnproofs.certificates.certificate import Certificate
from rnnproofs.reports.saving import check_report
from rnnproofs.results.recheck import Recheck


def recheck(certificate: str | Path | Certificate, *, report: str | Path | None = None) -> Recheck:
    """Derive a certificate's findings from its proof in Arb, and compare them with those reported.

    A result of `analyze` stands for its certificate. The result says whether it is accepted.
    A file that is no certificate raises InputError.
    """
    check_report(report, certificate)
    certificate = getattr(certificate, "certificate", certificate)
    if not isinstance(certificate, Certificate):
        certificate = Certificate.load(certificate)
    try:
        result = Recheck(certificate.setting, *certificate.check(ArbBalls))
    except Rejected as rejection:
        result = Recheck(certificate.setting, reason=str(rejection))
    return result.save_report(report)
