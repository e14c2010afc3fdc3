"""The explorer as a server, where each visitor has a page and a state of their own."""

import argparse
import gc
import math
import os
import secrets
import ssl
import webbrowser
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import panel as pn
from bokeh.settings import settings as bokeh_settings
from panel.command.serve import Serve
from panel.io.application import build_applications
from platformdirs import user_state_path
from tornado.escape import xhtml_escape
from tornado.httputil import url_concat
from tornado.ioloop import PeriodicCallback
from tornado.web import StaticFileHandler

from mind_panel.model import InputError
from mind_panel.ui.access import FOLDER_VARIABLE
from mind_panel.ui.serving.addresses import Address
from mind_panel.ui.serving.gate import LOGIN_PAGE, Gate
from mind_panel.ui.serving.kept import KEEP_MINUTES, KeptWork
from mind_panel.ui.serving.passwords import Passwords
from mind_panel.ui.serving.sign_ins import SignIns
from mind_panel.ui.serving.visit import visit
lazy from mind_panel.analysis.fitting.fit import Fit
lazy from mind_panel.analysis.selection import Selection

TOKEN_VARIABLE = "MIND_PANEL_TOKEN"
"""The environment variable in which the host can choose the token."""
_CHECK_PAGES_MS = 2_000
"""How soon the open page of a user who was removed is cut off."""


class Server(Serve):
    """``panel serve`` with one app, the explorer, on this machine's loopback by default.

    The options are checked here, so that a mistake shows before any input is read.

    Parameters
    ----------
    folder
        The only folder whose files visitors may open by path.
    options
        Further arguments of ``panel serve``, such as ``--basic-auth=users.json``.
    has_inputs
        Whether visitors will start from the host's own files.
    token
        Whether to guard files or a folder with a token, when there is no login.
    keep_minutes
        How long a visitor's work is kept after their page has closed. By default, an hour.
    """

    def __init__(
        self,
        address: str = "127.0.0.1",
        port: int = 5006,
        folder: str | Path | None = None,
        options: Sequence[str] = (),
        *,
        has_inputs: bool = False,
        token: bool = True,
        keep_minutes: float | None = None,
    ) -> None:
        parser = argparse.ArgumentParser(exit_on_error=False)
        super().__init__(parser)
        try:
            self._args = args = parser.parse_args(["--log-level=warning", *options])
        except argparse.ArgumentError as error:
            raise InputError(f"{error}.") from None
        args.address, args.port = address.strip("[]"), port
        self.address = Address(args.address, port, args.prefix or "", _has_certificate(args))
        self.address.check()
        self._kept = KeptWork(KEEP_MINUTES if keep_minutes is None else keep_minutes)
        if not 0 <= self._kept.minutes < math.inf:
            raise InputError(f"--keep-work cannot be {keep_minutes:g}: give 0 or more minutes.")
        if folder is not None:
            if not Path(folder).is_dir():
                raise InputError(f"{folder}: there is no such folder. Check --folder.")
            os.environ[FOLDER_VARIABLE] = str(Path(folder).resolve())

        password = pn.config.basic_auth if args.basic_auth is None else args.basic_auth
        self._passwords = None if password is None else Passwords.from_option(password)
        self.has_login = any((password, _other_login(args)))
        has_files = has_inputs or bool(os.environ.get(FOLDER_VARIABLE))
        chosen_token = os.environ.get(TOKEN_VARIABLE)
        if token and (has_files or chosen_token) and not self.has_login:
            args.basic_auth = chosen_token or secrets.token_urlsafe(24)
            self._passwords, self.has_login = Passwords(args.basic_auth, is_token=True), True

    @property
    def url(self) -> str:
        """Where to point a browser, with the token if there is one."""
        passwords = self._passwords
        has_token = passwords is not None and passwords.is_token
        return url_concat(self.address.url, {"token": self._args.basic_auth} if has_token else None)

    def serve(self, fit: Fit, pinned: Mapping[str, Selection] | None = None) -> None:
        """Serve until interrupted. Visitors start from the same fit, which none can change."""
        args = self._args

        def application() -> Any:
            return visit(fit, pinned, self._kept)

        self._applications = build_applications(application, title="mind-panel")
        # Bokeh's own option cannot name an IPv6 address.
        further = [*(args.allow_websocket_origin or ()), *bokeh_settings.allowed_ws_origin()]
        bokeh_settings.allowed_ws_origin.set_value(self.address.origins(further))
        args.allow_websocket_origin = None
        args.basic_login_template = args.basic_login_template or str(LOGIN_PAGE)
        args.logout_template = args.logout_template or str(LOGIN_PAGE)
        args.oauth_error_template = args.oauth_error_template or args.auth_template or LOGIN_PAGE
        self._has_lasting_secret = bool(args.cookie_secret or pn.config.cookie_secret)
        if not self._has_lasting_secret:
            args.cookie_secret = secrets.token_urlsafe(32)
        self._opens_browser, args.show = args.show, False
        gc.freeze()  # Bokeh collects garbage as each visitor leaves, while all the others wait.
        try:
            self.invoke(args)
        except (ValueError, ImportError) as error:
            raise InputError(str(error)) from None

    def customize_applications(self, args: argparse.Namespace, applications: Any) -> Any:
        return self._applications

    def customize_kwargs(self, args: argparse.Namespace, server_kwargs: Any) -> Any:
        options = super().customize_kwargs(args, server_kwargs)
        icons = {"path": Path(options["ico_path"]).parent}  # Bokeh serves none under a prefix
        options["extra_patterns"].append((r"/(favicon\.ico)", StaticFileHandler, icons))
        self._gate = None
        if self.has_login:
            ended_file = None
            if self._has_lasting_secret:
                ended_file = user_state_path("mind-panel", ensure_exists=True) / "signed-out.txt"
            passwords = None if pn.config.oauth_provider else self._passwords
            cookie = f"mind-panel-sign-in-{args.port}"
            # Bokeh would copy the cookie into the page, where a script could read it.
            options |= {"exclude_cookies": [cookie], "exclude_headers": ["Cookie"]}
            options["auth_provider"] = self._gate = Gate(
                options["auth_provider"],
                SignIns(options["cookie_secret"], passwords, ended_file),
                cookie=cookie,
                login_page=Path(args.basic_login_template),
                signed_out=self._kept.signed_out,
            )
        return options

    def customize_server(self, server: Any) -> Any:
        if self._gate is not None:
            PeriodicCallback(self._gate.close_ended_pages, _CHECK_PAGES_MS).start()
        if self._opens_browser:
            server.io_loop.add_callback(self._open_browser)
        print(f"Serving on {self.url} (Ctrl-C stops it)", flush=True)
        return server

    def _open_browser(self) -> None:
        """Open the page. A token goes through a private file, since others can read a command."""
        url = self.url
        if url != self.address.url:
            self._private = TemporaryDirectory(prefix="mind-panel-")  # removed at exit
            forward = Path(self._private.name, "open.html")
            forward.write_text(f'<meta http-equiv="refresh" content="0;url={xhtml_escape(url)}">')
            url = forward.as_uri()
        webbrowser.open(url)


def _other_login(args: argparse.Namespace) -> str | None:
    """Return the OAuth provider or the host's module, from an option or the environment."""
    module = bokeh_settings.auth_module(args.auth_module)
    return args.oauth_provider or pn.config.oauth_provider or module


def _has_certificate(args: argparse.Namespace) -> bool:
    """Return whether the server will use TLS. Raise `InputError` if its files are of no use."""
    certificate = bokeh_settings.ssl_certfile(args.ssl_certfile)
    key = bokeh_settings.ssl_keyfile(args.ssl_keyfile)
    if key and not certificate:
        raise InputError("--ssl-keyfile needs --ssl-certfile too.")
    if certificate:
        try:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate, key, bokeh_settings.ssl_password() or "")
        except OSError as error:
            raise InputError(
                f"{certificate}: the certificate and its key cannot be loaded ({error.strerror}). "
                "Check --ssl-certfile and --ssl-keyfile."
            ) from None
    return bool(certificate)
