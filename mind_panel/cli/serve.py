"""Open the explorer in a browser. With no study, it opens on a simulated one.

The server answers this machine only, unless --address says otherwise. Given files or a folder and
no login, it lets in only those who have the token in the address that it prints.
"""

import argparse
import textwrap
from typing import Any

from mind_panel.cli import inputs
from mind_panel.cli.console import finish, reporter, warn
lazy from mind_panel.analysis.selection import select
lazy from mind_panel.ui.demo import demo_fit
lazy from mind_panel.ui.serving.server import Server

_PANEL_OPTIONS = (
    "basic-auth", "basic-login-template", "cookie-secret", "cookie-path", "oauth-provider",
    "oauth-key", "oauth-secret", "oauth-redirect-uri", "oauth-extra-params", "oauth-jwt-user",
    "oauth-encryption-key", "oauth-error-template", "oauth-expiry-days", "oauth-guest-endpoints",
    "auth-module", "auth-template", "login-endpoint", "logout-endpoint", "logout-template",
    "ssl-certfile", "ssl-keyfile", "prefix", "root-path", "allow-websocket-origin",
    "unused-session-lifetime", "check-unused-sessions", "log-level",
)  # fmt: skip
_PANEL_FLAGS = (
    "oauth-optional", "oauth-refresh-tokens", "enable-xsrf-cookies", "use-xheaders", "show",
)  # fmt: skip


class _ForPanel(argparse.Action):
    def __call__(self, parser: Any, args: Any, values: Any, option: str | None = None) -> None:
        args.panel = [*args.panel, f"{option}={values}" if self.nargs is None else option]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_arguments(parser)
    server = parser.add_argument_group("server")
    server.add_argument("--port", type=int, default=5006, metavar="N", help="default: 5006")
    server.add_argument(
        "--address", default="127.0.0.1", help="where to listen; 0.0.0.0 is every network"
    )
    server.add_argument(
        "--folder", type=inputs.path, help="the one folder whose files visitors may open by path"
    )
    server.add_argument(
        "--no-token", action="store_true", help="let anyone who reaches the server see its files"
    )
    server.add_argument(
        "--keep-work",
        type=float,
        metavar="MINUTES",
        help="how long a visitor's work is kept after their page has closed (default: 60)",
    )
    names = ", ".join(f"--{name}" for name in (*_PANEL_OPTIONS, *_PANEL_FLAGS))
    parser.epilog = textwrap.fill(
        f"These options work as in panel serve: {names}.", break_on_hyphens=False
    )
    parser.set_defaults(panel=[])
    for name in (*_PANEL_OPTIONS, *_PANEL_FLAGS):
        nargs = 0 if name in _PANEL_FLAGS else None
        parser.add_argument(f"--{name}", action=_ForPanel, nargs=nargs, help=argparse.SUPPRESS)


def execute(args: argparse.Namespace) -> None:
    progress = reporter(args.quiet)

    server = Server(
        args.address,
        args.port,
        args.folder,
        args.panel,
        has_inputs=bool(args.inputs),
        token=not args.no_token,
        keep_minutes=args.keep_work,
    )
    plan = inputs.plan_from(args)
    fit = plan.fit(progress) if args.inputs else demo_fit().refit(settings=plan.settings)
    select(fit)  # A rule that cannot be applied fails here, not on each visitor's page.
    finish()
    if not (server.address.is_local or server.has_login):
        warn("anyone who can reach this machine can use the server. Consider --basic-auth.")
    server.serve(fit, plan.pinned(fit))
