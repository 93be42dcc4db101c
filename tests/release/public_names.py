"""Lists the public names of the current code, one string for each name."""

import inspect

import httpx
from prometheus_client import REGISTRY
from typer.main import get_command

import plateclick
import plateclick.main
import plateclick.models
from plateclick_common.settings import Settings
from tests.release.harness import start_server


def collect_public_names(root_directory):
    """Return the sorted names in each category. A server is started in `root_directory`."""
    with start_server(root_directory) as url:
        document = httpx.get(f"{url}/openapi.json", timeout=60, trust_env=False).raise_for_status().json()
    categories = {
        "openapi": iter_openapi_names(document),
        "commands": iter_command_names(get_command(plateclick.main.app), "plateclick"),
        "settings": (f"{Settings.model_config['env_prefix']}{name}".upper() for name in Settings.model_fields),
        "client": iter_client_names(),
        "metrics": iter_metric_names(),
    }
    return {category: sorted(set(names)) for category, names in categories.items()}


def iter_openapi_names(document):
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route = f"{method.upper()} {path}"
            yield f"{route} operationId {operation['operationId']}"
            for parameter in operation.get("parameters", []):
                yield from iter_schema_names(parameter["schema"], f"{route} {parameter['in']} {parameter['name']}")
    for name, schema in document["components"]["schemas"].items():
        yield from iter_schema_names(schema, name)


def iter_schema_names(schema, prefix):
    """Yield `prefix`, followed by the fields and enum values of a JSON Schema, recursively."""
    yield prefix
    for value in [schema["const"]] if "const" in schema else schema.get("enum", []):
        yield f"{prefix} = {value}"
    for name, field_schema in schema.get("properties", {}).items():
        yield from iter_schema_names(field_schema, f"{prefix}.{name}")
    subschemas = [schema.get(keyword) for keyword in ("items", "additionalProperties", "propertyNames")]
    subschemas += schema.get("patternProperties", {}).values()
    subschemas += [subschema for keyword in ("allOf", "anyOf", "oneOf") for subschema in schema.get(keyword, [])]
    for subschema in subschemas:
        if isinstance(subschema, dict):
            yield from iter_schema_names(subschema, prefix)


def iter_command_names(command, prefix):
    """A positional argument is identified by its index, because a user never types its name."""
    yield prefix
    arguments = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
    for parameter in command.params:
        is_argument = parameter in arguments
        for flag in [f"<{arguments.index(parameter)}>"] if is_argument else parameter.opts + parameter.secondary_opts:
            yield f"{prefix} {flag}"
            for choice in parameter.type_descriptor.choices or []:
                yield f"{prefix} {flag} = {getattr(choice, 'value', choice)}"
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from iter_command_names(subcommand, f"{prefix} {name}")


def iter_client_names():
    for name in plateclick.__all__:
        exported = getattr(plateclick, name)
        yield f"plateclick.{name}"
        if inspect.isclass(exported) and issubclass(exported, plateclick.PlateClickError):
            yield f"plateclick.{name} is a PlateClickError"
    for name, method in inspect.getmembers(plateclick.Client, inspect.isfunction):
        if not name.startswith("_") or name in ("__init__", "__enter__"):
            yield f"plateclick.Client.{name}"
            for index, parameter in enumerate(list(inspect.signature(method).parameters.values())[1:]):
                yield f"plateclick.Client.{name}({parameter.name})"
                if parameter.kind is not parameter.KEYWORD_ONLY:
                    yield f"plateclick.Client.{name}({parameter.name}) at index {index}"
    for name in plateclick.models.__all__:
        yield f"plateclick.models.{name}"
        for field in getattr(getattr(plateclick.models, name), "model_fields", []):
            yield f"plateclick.models.{name}.{field}"


def iter_metric_names():
    # The registry's public API gives no label names for a metric that has no samples yet.
    for collector, names in REGISTRY._collector_to_names.items():
        for name in names:
            if name.startswith("plateclick_") and not name.endswith("_created"):
                yield name
                yield from (f"{name}{{{label}}}" for label in collector._labelnames)
