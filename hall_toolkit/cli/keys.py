"""`keys`: API keys in the OS keyring."""

import sys
from typing import Annotated

import typer

from hall_toolkit.cli.output import say
from hall_toolkit.core.errors import SettingsError
from hall_toolkit.runtime.credentials import remove_key, require_keyring, save_key
from hall_toolkit.runtime.settings import clean_key

keys = typer.Typer(help="API キーを OS のキーリングで管理する。", no_args_is_help=True)
_Name = Annotated[str, typer.Argument(help="X_BEARER_TOKEN、XAI_API_KEY、GOOGLE_API_KEY（x、grok、gemini でも可）。")]
_VARIABLES = {
    "X_BEARER_TOKEN": ("X",),
    "XAI_API_KEY": ("XAI", "GROK"),
    "GOOGLE_API_KEY": ("GOOGLE", "GEMINI", "GEMINI_API_KEY"),
}


@keys.command("set")
def set_key(name: _Name) -> None:
    """キーを登録する。入力は画面に出ない。パイプからも読める。

    \b
    例:
      hall-toolkit keys set XAI_API_KEY
    """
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
    variable = _variable(name)
    require_keyring()
    say(f"{variable} をキーリングから削除しました。" if remove_key(variable) else f"{variable} は登録されていません。")


def _variable(name: str) -> str:
    for variable, others in _VARIABLES.items():
        if name.upper() in (variable, *others):
            return variable
    # What was typed is not repeated: it may be the key itself.
    raise SettingsError(f"キーの名前は {'、'.join(_VARIABLES)} のいずれかにしてください。値はそのあとで入力します。")
