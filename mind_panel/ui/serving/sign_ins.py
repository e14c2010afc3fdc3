"""Each time that somebody signed in, and whether that still counts.

Panel's own cookie is good until it expires, whatever happens meanwhile. Ours names one sign-in,
which ends when its user signs out, is removed, or is given another password.
"""

import hmac
import json
import secrets
from dataclasses import astuple, dataclass
from pathlib import Path

from mind_panel.model import InputError
from mind_panel.ui.serving.passwords import Passwords


@dataclass(frozen=True)
class SignIn:
    """One sign-in, in one browser. A signed cookie holds it."""

    user: str
    id: str
    password_mark: str = ""
    """Changes with the password that was used, and does not give it away."""

    def as_cookie(self) -> str:
        return json.dumps(astuple(self))

    @staticmethod
    def from_cookie(text: bytes) -> SignIn:
        return SignIn(*json.loads(text))


class SignIns:
    """The record of one server's sign-ins.

    Parameters
    ----------
    secret
        The secret that signs the cookies.
    passwords
        None where a provider such as OAuth decides who gets in.
    ended_file
        Where to list the sign-ins that were ended, if cookies outlast a restart.
    """

    def __init__(self, secret: str, passwords: Passwords | None, ended_file: Path | None) -> None:
        self.passwords, self._secret, self._ended_file = passwords, secret, ended_file
        self._ended: set[str] = set()
        if ended_file is not None:
            try:
                ended_file.touch()
                self._ended.update(ended_file.read_text().split())
            except OSError as error:
                raise InputError(f"{ended_file}: cannot write here ({error.strerror}).") from None

    def start(self, user: str) -> SignIn:
        """Return a new sign-in for a user who has just shown who they are."""
        return SignIn(user, secrets.token_hex(16), self._password_mark(user))

    def end(self, sign_in: SignIn) -> None:
        """Sign out, for good."""
        if sign_in.id not in self._ended and self._ended_file is not None:
            with self._ended_file.open("a") as file:
                file.write(f"{sign_in.id}\n")
        self._ended.add(sign_in.id)

    def holds(self, sign_in: SignIn) -> bool:
        """Return whether a sign-in still counts. While the file of users is broken, none does."""
        try:
            mark = self._password_mark(sign_in.user)
        except InputError:
            return False
        return sign_in.id not in self._ended and sign_in.password_mark == mark

    def _password_mark(self, user: str) -> str:
        if self.passwords is None:
            return ""
        password = json.dumps(["password", user, self.passwords.of(user)])
        return hmac.new(self._secret.encode(), password.encode(), "sha256").hexdigest()
