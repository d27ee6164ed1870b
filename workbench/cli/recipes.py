"""`workbench recipes`."""

from typing import Annotated

import typer

from workbench.cli.options import AsJson
from workbench.cli.output import print_json, print_notes, print_table, print_text
from workbench.errors import WorkbenchError
lazy from workbench.runs.catalogue import GROUPS, Catalogue, Offer
lazy from workbench.workspace import Workspace


def recipes(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(help="Show this one, with its paper and what it substitutes.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the recipes that `train` and `compare` take, with their rough cost."""
    catalogue = Catalogue(Workspace(context.obj.expanduser().resolve()))
    offers = [catalogue.offer(own) for own in ([name] if name else catalogue.groups)]
    if name and offers[0].fault:
        raise WorkbenchError(offers[0].fault)
    basis = f"for {catalogue.rows:,} rows on two cores"
    if as_json:
        print_json([offer.summary() | {"rows": catalogue.rows} for offer in offers])
    elif name:
        _print_details(offers[0], basis)
    else:
        for group, title in GROUPS.items():
            if rows := [[offer.name, offer.cost, offer.description] for offer in offers if offer.group == group]:
                print_table([title, "Cost", "Description"], [], rows)
                typer.echo()
        print_notes([f"Costs are rough, {basis}; a GPU is far faster. `workbench recipes NAME` shows more."])


def _print_details(offer: Offer, basis: str) -> None:
    assert offer.recipe
    details = {
        offer.name: offer.description or "no description",
        "Paper": offer.recipe.paper,
        "Members": ", ".join(
            name if member.repeat == 1 else f"{name} ({member.repeat} times)"
            for name, member in offer.recipe.members.items()
        ),
        "Encoders": ", ".join(offer.encoders),
        "Rough cost": f"{offer.cost} {basis}",
        "Substitutes": "".join(f"\n- {line}" for line in offer.recipe.substitutes),
    }
    for title, text in details.items():
        if text:
            print_text(f"{title}: {text}")
