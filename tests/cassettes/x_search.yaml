# Simulated: recorded on loopback from hall_toolkit.testing. Every post and account is invented.
version: 1
interactions:
- request:
    method: GET
    uri: http://127.0.0.1:37561/2/tweets/search/recent
    body: null
    headers: {}
    query:
      query: (抽選) "アイランド秋葉原" -is:retweet
      max_results: '20'
      start_time: '2026-12-23T15:00:00Z'
      end_time: '2026-12-24T14:59:59Z'
      tweet.fields: created_at,note_tweet,author_id
      expansions: author_id
  response:
    status:
      code: 200
      message: OK
    headers:
      content-type:
      - application/json
    body:
      string:
        data:
        - id: '2135897744475157236'
          text: 12/24 アイランド秋葉原の抽選は382人。一般入場の列は50人ほど。
          created_at: '2026-12-24T00:38:00.000Z'
          author_id: '2672352307'
        includes:
          users:
          - id: '2672352307'
            name: 寄り道スロ（架空）
            username: demo_yorimichi
        meta:
          result_count: 1
