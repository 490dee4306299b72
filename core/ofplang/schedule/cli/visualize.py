"""`ofp-schedule visualize`: draw a plan or status as a chart."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from ofplang.schedule.cli.output import check_output
from ofplang.schedule.cli.terminal import say
from ofplang.schedule.documents import write_text
from ofplang.schedule.views import THEME_NAMES, VIEWS, render_html, render_svg


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("plan", metavar="PLAN", help="a plan or status, in YAML or JSON")
    parser.add_argument(
        "--view",
        choices=VIEWS,
        default="device",
        help="a row for each bay and arm (device, the default), each step (workflow) or each plate (lane)",
    )
    parser.add_argument(
        "--theme",
        choices=THEME_NAMES,
        default="light",
        help="light (the default) and dark are fixed colours, safe for slides; auto follows the browser",
    )
    times = "such as 3600, 26h or '2027-01-05 08:00'"
    parser.add_argument("--from", dest="start", metavar="TIME", help=f"leave out what is before this time, {times}")
    parser.add_argument("--to", dest="end", metavar="TIME", help="leave out what is after this time")
    parser.add_argument("--format", choices=("svg", "html"), help="default: svg, or html if FILE ends in .html or .htm")
    parser.add_argument("-o", "--out", metavar="FILE", help="write the chart here (default: standard output)")


def run(arguments: Namespace) -> int:
    out = None if arguments.out == "-" else arguments.out
    check_output(out, [arguments.plan])
    format = arguments.format or ("html" if (out or "").lower().endswith((".html", ".htm")) else "svg")
    render = render_html if format == "html" else render_svg
    chart = render(arguments.plan, view=arguments.view, theme=arguments.theme, start=arguments.start, end=arguments.end)
    if out is None:
        sys.stdout.write(chart)
    else:
        write_text(out, chart)
        say(f"wrote the {arguments.view} view to {out}")
    return 0
