% All that some slide shows is printed. Notes are not.
\DeclareDocumentCommand\alert{d<>md<>}{#2}
% In a formula, what a later slide takes away again may stand in place of another part.
\DeclareDocumentCommand\only{D<>{-}md<>}{\ifstrequal{#1}{0}{}{\IfValueTF{#3}{\derive@stays#3}{\derive@stays#1}>->\@nil
  {#2}{\derive@if\ifmmode{\derive@unknown{{}#2}{}}{#2}}}}
\def\derive@stays#1->#2\@nil{\ifstrempty{#2}\@secondoftwo\@firstoftwo}
\let\uncover\only \let\visible\only
\DeclareDocumentCommand\onslide{st+d<>}{}\DeclareDocumentCommand\pause{o}{}
\DeclareDocumentCommand\alt{d<>mm}{\ifmmode\derive@unknown{#2}{#3}\else#2#3\fi}
\DeclareDocumentCommand\note{d<>om}{}
\DeclareDocumentCommand\mode{sd<>g}{\ifstrequal{#2}{article}{}{\ifstrequal{#2}{handout}{}{\IfValueT{#3}{#3}}}}
\let\derive@plainitem\item \DeclareDocumentCommand\item{d<>}{\derive@plainitem}
\DeclareDocumentCommand\frame{d<>}{\ifstrequal{#1}{0}\derive@verbatim{}}\def\endframe{}
