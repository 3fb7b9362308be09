"""`doctor`, `status` and `keys`."""

import sys
from typing import Annotated

import typer

from hall_toolkit.cli.options import AsJson, Demo, pipeline_for
from hall_toolkit.cli.terminal import say, warn
from hall_toolkit.core.errors import SettingsError

keys = typer.Typer(help="API キーを OS のキーリングで管理する。", no_args_is_help=True)
_Name = Annotated[str, typer.Argument(help="X_BEARER_TOKEN、XAI_API_KEY、GOOGLE_API_KEY（x、grok、gemini でも可）。")]
_SIMULATED = "※ デモ（--demo か HALL_DEMO）の模擬サービスについての結果です。実際のキーと保存先は見ていません。"
_VARIABLES = {
    "X_BEARER_TOKEN": ("X",),
    "XAI_API_KEY": ("XAI", "GROK"),
    "GOOGLE_API_KEY": ("GOOGLE", "GEMINI", "GEMINI_API_KEY"),
}


def doctor(demo: Demo = False) -> None:
    """キー、モデル、保存先を確かめる。投稿や Grok の回答は買わない（Gemini は短く2回呼ぶ）。

    \b
    例:
      hall-toolkit doctor
    """
    from hall_toolkit.cli.checks import run_checks

    try:
        _name_unknown_variables()
        pipeline = pipeline_for(demo)
    except SettingsError as error:
        warn(str(error))
        raise typer.Exit(1) from None
    if pipeline.settings.demo:
        say(_SIMULATED)
    all_passed = True
    for subject, passed, finding in run_checks(pipeline):
        say(f"{'✓' if passed else '✗'} {subject}: {finding}")
        all_passed &= passed
    raise typer.Exit(0 if all_passed else 1)


def status(as_json: AsJson = False, demo: Demo = False) -> None:
    """今日の支出、停止中のサービス、保存先を表示する。

    \b
    例:
      hall-toolkit status
      hall-toolkit status --json
    """
    from hall_toolkit.cli.status import print_status, read_status
    from hall_toolkit.core.results import to_json
    from hall_toolkit.runtime.call import failure
    from hall_toolkit.runtime.store.drivers import StoreError

    _name_unknown_variables()
    pipeline = pipeline_for(demo)
    if pipeline.settings.demo:
        (warn if as_json else say)(_SIMULATED)
    try:
        state = read_status(pipeline)
    except StoreError as error:
        warn(failure(error, pipeline.keys).error["message"])
        raise typer.Exit(1) from None
    if as_json:
        say(to_json(state))
    else:
        print_status(state)


def _name_unknown_variables() -> None:
    from hall_toolkit.runtime.settings import unknown_variables

    for typed, nearest in unknown_variables().items():
        warn(f"※ {typed} という設定はないため、無視しています。{nearest} のことですか？")


@keys.command("set")
def set_key(name: _Name) -> None:
    """キーを登録する。入力は画面に出ない。パイプからも読める。

    \b
    例:
      hall-toolkit keys set XAI_API_KEY
    """
    from hall_toolkit.runtime.keys import require_keyring, save_key
    from hall_toolkit.runtime.settings import clean_key

    variable = _variable(name)
    require_keyring()
    typed = typer.prompt(variable, hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.readline()
    try:
        key = clean_key(typed)
    except ValueError:
        key = None
    if not key:
        raise SettingsError(f"{variable}: キーが空か、空白や全角文字を含んでいます。登録していません。")
    save_key(variable, key)
    say(f"{variable} をキーリングに登録しました。環境変数や .env に同じ名前があれば、そちらが優先されます。")


@keys.command("remove")
def remove(name: _Name) -> None:
    """登録したキーを削除する。

    \b
    例:
      hall-toolkit keys remove XAI_API_KEY
    """
    from hall_toolkit.runtime.keys import remove_key, require_keyring

    variable = _variable(name)
    require_keyring()
    say(f"{variable} をキーリングから削除しました。" if remove_key(variable) else f"{variable} は登録されていません。")


def _variable(name: str) -> str:
    for variable, others in _VARIABLES.items():
        if name.upper() in (variable, *others):
            return variable
    # What was typed is not repeated: it may be the key itself.
    raise SettingsError(f"キーの名前は {'、'.join(_VARIABLES)} のいずれかにしてください。値はそのあとで入力します。")
